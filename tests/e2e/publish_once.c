/* Publishes y = 2 x0 + 3 x1 through the C interface, and exits without closing. */
#include <stdio.h>

#include "pixelloom/trace.h"

int main(void) {
  const float weights[2] = {2, 3};
  const loom_tensor x = {0, 0, LOOM_FLOAT32, 2, {LOOM_TRACE_ROWS, 2}, {2, 1}};
  const loom_tensor w = {1, 0, LOOM_FLOAT32, 2, {2, 1}, {1, 1}};
  const loom_tensor y = {2, 0, LOOM_FLOAT32, 2, {LOOM_TRACE_ROWS, 1}, {1, 1}};
  const loom_arg args[2] = {{.name = "self", .tensors = &x, .tensor_count = 1},
                            {.name = "mat2", .tensors = &w, .tensor_count = 1}};
  const loom_options options = {.name = "once", .input_count = 2};
  const loom_array leaf = {weights, 2, LOOM_FLOAT32};
  loom_watch* watch = NULL;
  loom_trace* trace = NULL;
  loom_network* network = NULL;

  if (loom_watch_open(&options, &watch) != LOOM_OK ||
      loom_trace_begin(watch, &x, NULL, NULL, &trace) != LOOM_OK ||
      loom_trace_call(trace, "mm", args, 2, 0, NULL) != LOOM_OK ||
      loom_trace_results(trace, &y, 1) != LOOM_OK || loom_trace_end(trace, &y, 1, &network) != LOOM_OK ||
      loom_publish(watch, network, &leaf, 1, 7, NULL, 0) != LOOM_OK) {
    fprintf(stderr, "%s\n", loom_last_error());
    return 1;
  }
  loom_trace_free(trace);
  loom_network_free(network);
  return 0;
}
