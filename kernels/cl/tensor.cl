// The tensor-core kernel: half-precision operands, float32 sums. Each warp takes one tile at a time.

#define TILE (16 * STRIPS)
#define WARPS (GROUP_SIZE / 32)
#define OUTPUT_FRAGMENTS ((OUTPUTS + 7) / 8)

// The graph.
INLINE void network(float* outputs, Weights* weights, uint* point) {
  // GENERATED
}

// `column` is the first of this lane's pixels; the others follow at steps of 8.
INLINE void load_point(const Frame* frame, uint* point, int column, int row) {
  float u[PACKED], v[PACKED];
  EACH(e, PACKED) {
    u[e] = frame_x(frame, column + 8 * e);
    v[e] = frame_y(frame, row);
  }
  if (frame->warp)
    EACH(e, PACKED) warp_point(frame, &u[e], &v[e]);
  EACH(e, PACKED) point[e] = two_halves(point_part(u[e]), point_part(v[e]));
  pack_zeros(point + PACKED);
}

INLINE void store_field(const Frame* frame, global int* out, const float* outputs, int column, int row) {
  EACH(j, OUTPUT_FRAGMENTS) {
    EACH(e, FRAGMENT) {
      global int* to = field_row(frame, out, 8 * j + 2 * QUAD_LANE + (e & 1), row);
      const int at = column + 8 * (e / 2);
      if (to && at < frame->width) to[at] = as_int(outputs[j * FRAGMENT + e]);
    }
  }
}

// Lane 0 of a quad holds red and green of two pixels, and lane 1 their blue. They trade, and shade one each.
INLINE void store_colours(const Frame* frame, global int* out, const float* outputs, int column, int row) {
  const bool second = LANE & 1;
  EACH(s, STRIPS) {
    const float* d = outputs + 4 * s;
    const float traded = from_lane(second ? d[0] : d[2], LANE ^ 1), green = from_lane(d[3], LANE ^ 1);
    const int at = column + 16 * s + 8 * second;
    const int pixel =
        shade(frame, at, row, second ? traded : d[0], second ? green : d[1], second ? d[2] : traded);
    if (QUAD_LANE < 2 && at < frame->width) out[row * frame->width + at] = pixel;
  }
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void render(Frame frame,
                                                                           global const uchar* restrict bytes,
                                                                           global int* restrict out,
                                                                           global float* scratch) {
  Weights weights;
  open_weights(&weights, bytes);

  // Steps through rows and columns, to keep divisions out of the loop.
  const uint warp = get_local_id(0) / 32, stride = get_num_groups(0) * WARPS;
  const uint row_pixels = frame.tiles_per_row * TILE;
  const uint row_step = stride / frame.tiles_per_row, column_step = stride % frame.tiles_per_row * TILE;
  uint first = frame.first_tile + get_group_id(0) * WARPS;
  uint row = (first + warp) / frame.tiles_per_row;
  uint column = (first + warp) % frame.tiles_per_row * TILE + LANE / 4;

  // A whole group goes round together, as wgmma and its barriers need.
  for (; first < frame.end_tile; first += stride) {
    uint point[2 * PACKED];
    float outputs[OUTPUT_FRAGMENTS * FRAGMENT];
    start_tile(&weights);
    load_point(&frame, point, column, row);
    network(outputs, &weights, point);

    const uint column_or_none = first + warp < frame.end_tile ? column : row_pixels;
    if (OUTPUTS < 3 || frame.target == TARGET_FIELD) {
      store_field(&frame, out, outputs, column_or_none, row);
    } else {
      store_colours(&frame, out, outputs, column_or_none, row);
    }

    row += row_step;
    column += column_step;
    if (column >= row_pixels) {
      column -= row_pixels;
      row++;
    }
  }
  close_weights();
}
