// From a pixel to the plane that the network is drawn on, and from three outputs to a colour.

// Mirrors loom::Frame in kernel.hpp. A tile is a run of pixels within one row; row 0 is the top.
typedef struct {
  uint width, height, tiles_per_row, first_tile, end_tile;
  uint target, warp, first_output, output_count;
  float middle_column, dx, middle_row, dy, phase;
} Frame;

enum { TARGET_FIELD, TARGET_RGB, TARGET_LOOM };

INLINE real frame_x(const Frame* frame, whole column) {
  return (WIDE(convert_float)(column) - frame->middle_column) * frame->dx;
}
INLINE real frame_y(const Frame* frame, int row) {
  return (real)(((float)row - frame->middle_row) * frame->dy);
}

// Moves a point as the loom view does.
INLINE void warp_point(const Frame* frame, real* x, real* y) {
  real u = 2.8f * *x + 0.7f * loom_sin(3.0f * *y + frame->phase);
  *y = -2.8f * *y + 0.7f * loom_cos(3.0f * *x - 1.3f * frame->phase);
  *x = u;
}

INLINE whole shade_loom(real x, real y, float phase, real a, real b, real c) {
  a = bound(0.5f * a + 0.5f, 0.0f, 1.0f);
  b = bound(0.5f * b + 0.5f, 0.0f, 1.0f);
  c = bound(0.5f * c + 0.5f, 0.0f, 1.0f);
  real stripe = 0.5f + 0.5f * loom_sin(10.0f * (x + y) + phase);
  real bar = 0.5f + 0.5f * loom_cos(8.0f * x - phase);
  real light = 255.0f * bound(1.15f - sqrt(x * x + y * y), 0.0f, 1.0f);
  return to_pixel((0.70f * a + 0.30f * stripe) * light, (0.85f * b + 0.15f * (1.0f - stripe)) * light,
                  (0.75f * c + 0.25f * bar) * 255.0f);
}

INLINE real rounded_byte(real x) { return fmin(fmax(x, 0.0f), 1.0f) * 255.0f + 0.5f; }

INLINE whole shade(const Frame* frame, whole column, int row, real a, real b, real c) {
  whole pixel = frame->target == TARGET_LOOM
                    ? shade_loom(frame_x(frame, column), frame_y(frame, row), frame->phase, a, b, c)
                    : to_pixel(rounded_byte(a), rounded_byte(b), rounded_byte(c));
  return mark_broken(pixel, a * 0.0f + b * 0.0f + c * 0.0f, column, row);
}

// Where a row of an output starts, or null if that output is not wanted. Each output is one plane.
INLINE global int* field_row(const Frame* frame, global int* out, uint output, uint row) {
  uint plane = output - frame->first_output;
  return plane < frame->output_count ? out + ((size_t)plane * frame->height + row) * frame->width : 0;
}
