// RGBA8 pixels, red in the low byte.

// Truncates channels that are already in [0, 256).
INLINE whole to_pixel(real red, real green, real blue) {
  return WIDE(convert_int)(red) | WIDE(convert_int)(green) << 8 | WIDE(convert_int)(blue) << 16 |
         (int)0xff000000;
}

// A magenta and black check where `zero_if_finite` is NaN.
INLINE whole mark_broken(whole pixel, real zero_if_finite, whole column, int row) {
  whole check = ((column ^ row) & 8) == 0 ? (whole)(int)0xffff00ff : (whole)(int)0xff000000;
  return zero_if_finite == ZERO ? pixel : check;
}
