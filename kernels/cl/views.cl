// Kernels that no network changes. Work items take turns over runs of LANES pixels.

INLINE real load_run(global const float* field, uint at, uint end) {
  if (at + LANES <= end) return WIDE(vload)(0, field + at);
  float each[LANES];
  for (int lane = 0; lane < LANES; lane++) each[lane] = field[min(at + lane, end - 1)];
  return WIDE(vload)(0, each);
}

// The least and the greatest finite value that each item meets, in `share` neighbouring runs at a time.
kernel void find_range(global const float* field, uint count, uint share, global float2* ranges) {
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
  ranges[get_global_id(0)] = range;
}

// Colours (x - low) * scale by a palette of 256; a flat field takes its middle. One group takes one row.
kernel void colour_scalar(global const float* field, uint width, float low, float scale,
                          global const int* palette, global int* out) {
  const uint row = get_group_id(0), start = row * width;
  for (uint column = get_local_id(0) * LANES; column < width; column += get_local_size(0) * LANES) {
    const real x = load_run(field, start + column, start + width);
    int each[LANES];
    WIDE(vstore)(
        WIDE(convert_int)(fmin(fmax((x - low) * scale + (scale == 0.0f ? 0.5f : 0.0f), 0.0f), 1.0f) * 255.0f +
                          0.5f),
        0, each);
    for (int lane = 0; lane < LANES; lane++) each[lane] = palette[each[lane]];
    WIDE(vstore)(mark_broken(WIDE(vload)(0, each), x * 0.0f, (whole)column, row), 0, each);
    for (int lane = 0; lane < LANES && column + lane < width; lane++) out[start + column + lane] = each[lane];
  }
}

#if SHARING
kernel void present(global const uchar4* pixels, uint width, write_only image2d_t texture) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (at.x < width) write_imagef(texture, at, convert_float4(pixels[at.y * width + at.x]) * (1.0f / 255.0f));
}
#endif
