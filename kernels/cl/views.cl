// Kernels that no network changes. A field is one plane of floats for each output, top row first. Unless a
// kernel says otherwise one group takes one row, and its items take turns over runs of LANES pixels.

// A NaN that no arithmetic gives, for where a target has no value.
#define NO_DATA 0x7fc0da7a

#define EACH_RUN(column, width) \
  for (uint column = get_local_id(0) * LANES; column < (width); column += get_local_size(0) * LANES)
#define EACH_PIXEL(column, width) \
  for (uint column = get_local_id(0); column < (width); column += get_local_size(0))

// Where planes go in a picture: as tiles, in rows of `columns`. Mirrors loom::Tiles in colouring.hpp.
typedef struct {
  uint width, height, columns, gap, left, top, picture_width;
} Tiles;

INLINE global int* tile_row(const Tiles* tiles, global int* out, uint tile, uint row) {
  const uint top = tiles->top + tile / tiles->columns * (tiles->height + tiles->gap);
  return out + (top + row) * tiles->picture_width + tiles->left +
         tile % tiles->columns * (tiles->width + tiles->gap);
}

INLINE real load_run(global const float* field, uint at, uint end) {
  if (at + LANES <= end) return WIDE(vload)(0, field + at);
  float each[LANES];
  for (int lane = 0; lane < LANES; lane++) each[lane] = field[min(at + lane, end - 1)];
  return WIDE(vload)(0, each);
}

INLINE void store_run(whole pixels, global int* row, uint column, uint width) {
  if (column + LANES <= width) {
    WIDE(vstore)(pixels, 0, row + column);
    return;
  }
  int each[LANES];
  WIDE(vstore)(pixels, 0, each);
  for (int lane = 0; column + lane < width; lane++) row[column + lane] = each[lane];
}

INLINE whole look_up(global const int* colours, whole index) {
  int each[LANES];
  WIDE(vstore)(index, 0, each);
  for (int lane = 0; lane < LANES; lane++) each[lane] = colours[each[lane]];
  return WIDE(vload)(0, each);
}

// NaN becomes 0.
INLINE real unit_interval(real x) { return fmin(fmax(x, 0.0f), 1.0f); }

INLINE real channel(whole pixel, int shift) { return WIDE(convert_float)(pixel >> shift & 255); }

INLINE whole blend(whole from, whole to, real share) {
  return to_pixel(mix(channel(from, 0), channel(to, 0), share) + 0.5f,
                  mix(channel(from, 8), channel(to, 8), share) + 0.5f,
                  mix(channel(from, 16), channel(to, 16), share) + 0.5f);
}

// The least and the greatest finite value that each item meets, in `share` neighbouring runs at a time. The
// second dimension counts parts of `count` values.
kernel void find_range(global const float* field, uint count, uint share, global float2* ranges) {
  field += get_global_id(1) * count;
  real low = INFINITY, high = -INFINITY;
  for (uint start = get_global_id(0) * share * LANES; start < count;
       start += get_global_size(0) * share * LANES) {
    for (uint at = start; at < min(start + share * LANES, count); at += LANES) {
      real x = load_run(field, at, count);
      x += x * 0.0f;  // Infinities become NaN, which no comparison picks.
      low = x < low ? x : low;
      high = x > high ? x : high;
    }
  }
  float lows[LANES], highs[LANES];
  WIDE(vstore)(low, 0, lows);
  WIDE(vstore)(high, 0, highs);
  float2 range = (float2)(INFINITY, -INFINITY);
  for (int lane = 0; lane < LANES; lane++)
    range = (float2)(min(range.x, lows[lane]), max(range.y, highs[lane]));
  ranges[get_global_id(1) * get_global_size(0) + get_global_id(0)] = range;
}

kernel void subtract(global float* field, global const float* other, uint width) {
  const uint start = get_group_id(0) * width;
  EACH_PIXEL(column, width) field[start + column] -= other[start + column];
}

INLINE float between(float a, float b, float share) { return share == 0.0f ? a : a + (b - a) * share; }

// Interpolates one channel of a target between the centres of its cells, into a plane or to subtract from it.
// `shape` is columns, rows, channels and the channel. A pixel lies (column, row) * place.zw + place.xy cells
// from the target's corner.
kernel void sample_target(global const float* target, uint4 shape, float4 place, uint width, uint plane,
                          int subtracts, global float* field) {
  const uint row = get_group_id(0);
  field += (plane * get_num_groups(0) + row) * width;
  const float y = row * place.w + place.y, v = clamp(y - 0.5f, 0.0f, shape.y - 1.0f);
  global const float* upper = target + (uint)v * shape.x * shape.z + shape.w;
  global const float* lower = target + min((uint)v + 1, shape.y - 1) * shape.x * shape.z + shape.w;
  EACH_PIXEL(column, width) {
    const float x = column * place.z + place.x, u = clamp(x - 0.5f, 0.0f, shape.x - 1.0f);
    const uint left = (uint)u * shape.z, right = min((uint)u + 1, shape.x - 1) * shape.z;
    const float value = between(between(upper[left], upper[right], u - (uint)u),
                                between(lower[left], lower[right], u - (uint)u), v - (uint)v);
    const bool known = x >= 0.0f && x <= shape.x && y >= 0.0f && y <= shape.y && value * 0.0f == 0.0f;
    field[column] = !known ? as_float(NO_DATA) : subtracts ? field[column] - value : value;
  }
}

// How much of each pixel a line covers, for lines where the field is a multiple of 1 / per_level.
INLINE real contour_cover(global const float* field, uint width, uint height, uint column, uint row, real x,
                          float per_level, float thickness) {
  const uint start = row * width, next = row + 1 < height ? start + width : row > 0 ? start - width : start;
  const real dx = (load_run(field, start + column + 1, start + width) - x) * per_level;
  const real dy = (load_run(field, next + column, next + width) - x) * per_level;
  const real level = x * per_level;
  return unit_interval(0.5f * thickness + 0.5f - fabs(level - rint(level)) * rsqrt(dx * dx + dy * dy));
}

// Colours (x - scale.x) * scale.y by a palette of 256. The second dimension counts tiles.
kernel void colour_scalar(global const float* field, Tiles tiles, global const float2* scales,
                          global const int* palette, float per_level, float thickness, global int* out) {
  const uint row = get_group_id(0), tile = get_global_id(1), start = row * tiles.width;
  const float2 scale = scales[tile];
  field += tile * tiles.width * tiles.height;
  out = tile_row(&tiles, out, tile, row);
  EACH_RUN(column, tiles.width) {
    const real x = load_run(field, start + column, start + tiles.width);
    whole pixel = look_up(palette, WIDE(convert_int)(unit_interval((x - scale.x) * scale.y) * 255.0f + 0.5f));
    if (per_level > 0.0f) {
      const whole ink = channel(pixel, 8) > 140.0f ? (whole)0 : (whole)0xffffff;
      pixel =
          blend(pixel, ink,
                0.5f * contour_cover(field, tiles.width, tiles.height, column, row, x, per_level, thickness));
    }
    pixel = mark_broken(pixel, x * 0.0f, (whole)column, row);
    store_run(WIDE(as_int)(x) == NO_DATA ? (whole)CANVAS : pixel, out, column, tiles.width);
  }
}

kernel void colour_rgb(global const float* field, uint width, global int* out) {
  const uint start = get_group_id(0) * width, plane = get_num_groups(0) * width;
  EACH_RUN(column, width) {
    real parts[3];
    for (int i = 0; i < 3; i++) parts[i] = load_run(field + i * plane, start + column, start + width);
    const whole pixel =
        to_pixel(unit_interval(parts[0]) * 255.0f + 0.5f, unit_interval(parts[1]) * 255.0f + 0.5f,
                 unit_interval(parts[2]) * 255.0f + 0.5f);
    store_run(WIDE(as_int)(parts[0]) == NO_DATA ? (whole)CANVAS : pixel, out + start, column, width);
  }
}

// The colour of the likeliest class, from strengths.x at even odds to strengths.y at certainty. A single
// plane stands for class 1 against class 0. The field is a band of the picture, from `first_row` on.
kernel void colour_classes(global const float* field, uint width, uint planes, int logits, uint first_row,
                           float2 strengths, global const int* colours, global int* out) {
  const uint row = first_row + get_group_id(0), start = get_group_id(0) * width,
             plane = get_num_groups(0) * width;
  EACH_RUN(column, width) {
    real best = load_run(field, start + column, start + width), zero_if_sound = best * 0.0f;
    whole winner = 0;
    for (int i = 1; i < planes; i++) {
      const real x = load_run(field + i * plane, start + column, start + width);
      winner = x > best ? (whole)i : winner;
      best = x > best ? x : best;
      zero_if_sound += x != x ? x : ZERO;
    }
    real chance = best;
    if (planes == 1) {
      chance = logits ? loom_sigmoid(best) : best;
      winner = chance > 0.5f ? (whole)1 : (whole)0;
      chance = fmax(chance, 1.0f - chance);
    } else if (logits) {
      // A logit of minus infinity rules a class out, and is no fault.
      zero_if_sound = ZERO;
      real sum = ZERO;
      for (int i = 0; i < planes; i++)
        sum += loom_exp(load_run(field + i * plane, start + column, start + width) - best);
      chance = 1.0f / sum;
    }
    const float even = 1.0f / max(planes, 2u);
    const real strength =
        strengths.x + (strengths.y - strengths.x) * unit_interval((chance - even) / (1.0f - even));
    const whole pixel = blend((whole)CANVAS, look_up(colours, winner), strength);
    store_run(mark_broken(pixel, zero_if_sound + chance * 0.0f, (whole)column, row), out + row * width,
              column, width);
  }
}

// For kernels that take one pixel at a time.
INLINE int blend_one(int from, int to, float share) { return blend((whole)from, (whole)to, (real)share).s0; }
INLINE int broken_colour(int column, int row) {
  return mark_broken((whole)0, (real)NAN, (whole)column, row).s0;
}

// The row at which a curve is drawn, kept near enough to the picture for the arithmetic below.
INLINE float curve_row(global const float* curve, int column, const Tiles* tiles, float2 scale) {
  const float value = curve[clamp(column, 0, (int)tiles->width - 1)];
  return (1.0f - clamp((value - scale.x) * scale.y, -100.0f, 100.0f)) * tiles->height - 0.5f + value * 0.0f;
}

// Draws `count` planes of one row in each tile, as lines. Those from `first_dashed` on are
// dashed. One item takes one column, and the second dimension counts tiles.
kernel void draw_curves(global const float* field, Tiles tiles, uint count, uint first_dashed,
                        global const float2* scales, global const int* colours, float thickness, int clears,
                        global int* out) {
  const int column = get_global_id(0), tile = get_global_id(1), reach = (int)(0.5f * thickness) + 1;
  if (column >= tiles.width) return;
  const float2 scale = scales[tile];
  out = tile_row(&tiles, out, tile, 0) + column;
  for (int row = 0; clears && row < tiles.height; row++) out[row * tiles.picture_width] = CANVAS;
  for (int i = 0; i < count; i++) {
    global const float* curve = field + (tile * count + i) * tiles.width;
    if (as_int(curve[column]) == NO_DATA ||
        (i >= first_dashed && (int)(column / (3.0f * thickness)) % 2 == 1))
      continue;
    if (!isfinite(curve[column])) {
      for (int row = 0; row < tiles.height; row++)
        out[row * tiles.picture_width] = broken_colour(column, row);
      return;
    }
    float top = INFINITY, bottom = -INFINITY;
    for (int k = -reach; k <= reach; k++) {
      top = fmin(top, curve_row(curve, column + k, &tiles, scale));
      bottom = fmax(bottom, curve_row(curve, column + k, &tiles, scale));
    }
    for (int row = max(0, (int)top - reach); row <= min((int)tiles.height - 1, (int)bottom + reach); row++) {
      float nearest = INFINITY;
      for (int k = -reach; k < reach; k++) {
        const float from = curve_row(curve, column + k, &tiles, scale);
        const float2 along = (float2)(1.0f, curve_row(curve, column + k + 1, &tiles, scale) - from);
        const float2 to_pixel_centre = (float2)(-k, row - from);
        nearest =
            fmin(nearest, length(to_pixel_centre -
                                 along * clamp(dot(to_pixel_centre, along) / dot(along, along), 0.0f, 1.0f)));
      }
      global int* pixel = out + row * tiles.picture_width;
      *pixel = blend_one(*pixel, colours[i], clamp(0.5f * thickness + 0.5f - nearest, 0.0f, 1.0f));
    }
  }
}

INLINE float surface_height(global const float* field, int side, int column, int row, float2 scale) {
  const float value = field[clamp(row, 0, side - 1) * side + clamp(column, 0, side - 1)];
  return isfinite(value) ? clamp((value - scale.x) * scale.y, 0.0f, 1.0f) : 0.0f;
}

// A vertex for each value of a square field: x and y in [-1, 1], z in [0, 1], and the bits of its lit colour.
kernel void surface_vertices(global const float* field, int side, global const float2* scales,
                             global const int* palette, global int4* vertices) {
  const int row = get_group_id(0);
  const float2 scale = scales[0];
  EACH_PIXEL(column, side) {
    const float z = surface_height(field, side, column, row, scale);
    const float3 normal = normalize((float3)(surface_height(field, side, column - 1, row, scale) -
                                                 surface_height(field, side, column + 1, row, scale),
                                             surface_height(field, side, column, row + 1, scale) -
                                                 surface_height(field, side, column, row - 1, scale),
                                             4.0f / side));
    const float light = 0.42f + 0.58f * fmax(dot(normal, (float3)(-0.48f, -0.36f, 0.8f)), 0.0f);
    const int colour = isfinite(field[row * side + column])
                           ? blend_one(0, palette[(int)(z * 255.0f + 0.5f)], light)
                           : broken_colour(column, row);
    const float3 place = (float3)((2.0f * column + 1.0f) / side - 1.0f, 1.0f - (2.0f * row + 1.0f) / side, z);
    vertices[row * side + column] = (int4)(as_int3(place), colour);
  }
}

#if SHARING
kernel void present(global const uchar4* pixels, uint width, write_only image2d_t texture) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x < width) write_imagef(texture, at, convert_float4(pixels[at.y * width + at.x]) * (1.0f / 255.0f));
}
#endif
