/* The publisher core: sends a network's weights to a renderer without ever waiting for it.
 *
 * No call throws. One that fails returns a status other than LOOM_OK, and leaves its reason in
 * loom_last_error(). Text is UTF-8, and is copied before the call returns.
 * pixelloom/trace.h makes the loom_network that loom_publish() needs. */
#ifndef PIXELLOOM_PIXELLOOM_H
#define PIXELLOOM_PIXELLOOM_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C */
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(LOOM_BUILDING_CORE)
#define LOOM_API __declspec(dllexport)
#elif defined(_WIN32)
#define LOOM_API __declspec(dllimport)
#else
#define LOOM_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum loom_status {
  LOOM_OK,
  LOOM_INVALID,     /* A bad argument. */
  LOOM_UNSUPPORTED, /* The model does something that cannot be drawn truthfully. */
  LOOM_TOO_LARGE,   /* Past a limit. */
  LOOM_FAILED       /* Anything else, such as no memory. */
} loom_status;

/* Why this thread's last call failed. Valid until its next call. */
LOOM_API const char* loom_last_error(void);

typedef struct loom_watch loom_watch;
typedef struct loom_network loom_network;

/* A null name, or a NaN, leaves that part to the sample or to the defaults: x0, x1, ..., [-1, 1], the middle.
 */
typedef struct loom_input {
  const char* name;
  double low, high;
  /* Where the input sits while two others are the axes. */
  double base;
} loom_input;

/* Only input_count is required. Leave the rest zero for the defaults. */
typedef struct loom_options {
  const char* name;
  const char* endpoint;
  /* "rgb", "scalar" or "loom". */
  const char* view;
  const loom_input* inputs;
  size_t input_count;
  const char* const* outputs;
  size_t output_count;
  /* Rows of input_count values, which give the ranges and a median base point. */
  const double* sample;
  size_t sample_rows;
} loom_options;

/* Starts a run. It succeeds whether or not a renderer is there. */
LOOM_API loom_status loom_watch_open(const loom_options* options, loom_watch** watch);

typedef enum loom_type {
  LOOM_FLOAT32,
  LOOM_FLOAT64,
  LOOM_FLOAT16,
  LOOM_BFLOAT16,
  LOOM_BOOL,
  LOOM_UINT8,
  LOOM_INT8,
  LOOM_INT16,
  LOOM_INT32,
  LOOM_INT64
} loom_type;

typedef struct loom_array {
  const void* data;
  size_t count;
  loom_type type;
} loom_array;

typedef struct loom_scalar {
  const char* name;
  double value;
} loom_scalar;

/* Copies the network's arrays (see loom_network_leaves) and returns. It touches no socket, and
 * allocates nothing once warm. A bad scalar is an error, but the weights still go out. */
LOOM_API loom_status loom_publish(loom_watch* watch, const loom_network* network, const loom_array* leaves,
                                  size_t leaf_count, int64_t step, const loom_scalar* scalars,
                                  size_t scalar_count);

/* Whether a renderer has answered within the last second. */
LOOM_API int loom_watch_connected(const loom_watch* watch);
/* The latest failure of a publish, a capture or the renderer's checks, or "". Valid until this thread's next
 * call. */
LOOM_API const char* loom_watch_error(const loom_watch* watch);
/* For a front whose publish failed before it reached the core. */
LOOM_API void loom_watch_set_error(loom_watch* watch, const char* reason);

typedef enum loom_outcome {
  LOOM_DELIVERED,   /* The renderer has the last publish, or there was none. */
  LOOM_NO_RENDERER, /* Known at once. */
  LOOM_TIMED_OUT,   /* Two seconds passed without progress. */
  LOOM_REFUSED      /* The reason is in loom_last_error(). */
} loom_outcome;

/* Delivers the last publish and frees the watch. At exit(), watches that are still open deliver too.
 * In a forked child a watch does nothing, here or in loom_publish(). */
LOOM_API loom_outcome loom_watch_close(loom_watch* watch);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */
#endif
