// Graphs, built by hand and captured.
//
// RUN: %api %s -o %t && %t
#include "../programs/check.h"

#include <atomic>
#include <thread>

namespace {

__global__ void append(int *digits, int digit) { *digits = 10 * *digits + digit; }
__global__ void countDown(int *left, int *turns, cudaGraphConditionalHandle more) { ++*turns, cudaGraphSetConditional(more, --*left > 0); }
__global__ void choose(cudaGraphConditionalHandle which, unsigned value) { cudaGraphSetConditional(which, value); }
__device__ int variable;

struct Stream {
  cudaStream_t handle;
  Stream() { OK(cudaStreamCreate(&handle)); }
  ~Stream() { OK(cudaStreamDestroy(handle)); }
  operator cudaStream_t() const { return handle; }
};

struct Append {
  int *digits, digit;
  void *arguments[2] = {&digits, &digit};
  cudaKernelNodeParams params = {(void *)append, 1, 1, 0, arguments, nullptr};
};

template <class F> cudaGraph_t capture(cudaStream_t s, F work) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(s, &graph));
  return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec;
  OK(cudaGraphInstantiate(&exec, graph, flags));
  return exec;
}

void run(cudaGraphExec_t exec) { OK(cudaGraphLaunch(exec, 0)), FINISH(); }

cudaGraph_t newGraph() {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  return graph;
}

TEST(graph_follows_its_edges) {
  Array<int> digits(1);
  cudaGraph_t graph = newGraph();
  cudaGraphNode_t last, first, copy, host, fill;
  int seen = 0, fromVariable = 0;
  OK(cudaGraphAddKernelNode(&last, graph, nullptr, 0, &static_cast<const Append &>(Append{digits, 2}).params));
  cudaMemsetParams zero = {digits, 0, 0, 4, 1, 1};
  OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &zero));
  OK(cudaGraphAddKernelNode(&first, graph, &fill, 1, &static_cast<const Append &>(Append{digits, 1}).params));
  OK(cudaGraphAddDependencies(graph, &first, &last, 1));
  OK(cudaGraphAddMemcpyNodeToSymbol(&copy, graph, &last, 1, variable, digits, 4, 0, cudaMemcpyDefault));
  cudaHostNodeParams call = {[](void *count) { ++*(int *)count; }, &seen};
  OK(cudaGraphAddHostNode(&host, graph, &copy, 1, &call));

  size_t nodes, edges, roots;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes)), OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges)), OK(cudaGraphGetRootNodes(graph, nullptr, &roots));
  CHECK(nodes == 5 && edges == 4 && roots == 1);
  cudaKernelNodeParams read;
  OK(cudaGraphKernelNodeGetParams(last, &read));
  CHECK(read.func == (void *)append && *(int *)read.kernelParams[1] == 2);

  cudaGraphExec_t exec = instantiate(graph);
  run(exec), run(exec);
  OK(cudaMemcpyFromSymbol(&fromVariable, variable, 4));
  CHECK(fromVariable == 12 && seen == 2);
  OK(cudaGraphExecKernelNodeSetParams(exec, last, &static_cast<const Append &>(Append{digits, 7}).params));
  OK(cudaGraphNodeSetEnabled(exec, first, 0));
  run(exec);
  CHECK(*digits == 7);

  OK(cudaGraphAddDependencies(graph, &host, &fill, 1));
  cudaGraphExec_t cyclic;
  FAILS(cudaErrorInvalidValue, cudaGraphInstantiate(&cyclic, graph, 0));
  OK(cudaGraphDestroy(graph));
  run(exec);
  OK(cudaGraphExecDestroy(exec));
}

TEST(capture_forks_joins_and_updates) {
  Array<int> digits(2);
  Stream s, side;
  cudaEvent_t fork, join;
  OK(cudaEventCreate(&fork)), OK(cudaEventCreate(&join));
  auto work = [&](int digit) {
    return capture(s, [&] {
      append<<<1, 1, 0, s>>>(digits, digit);
      OK(cudaEventRecord(fork, s)), OK(cudaStreamWaitEvent(side, fork));
      OK(cudaMemcpyAsync(digits + 1, digits, 4, cudaMemcpyDeviceToDevice, side));
      OK(cudaEventRecord(join, side)), OK(cudaStreamWaitEvent(s, join));
      append<<<1, 1, 0, s>>>(digits, 9);
    });
  };
  cudaGraphExec_t exec = instantiate(work(1));
  CHECK(*digits == 0);
  run(exec);
  cudaGraphExecUpdateResultInfo info;
  OK(cudaGraphExecUpdate(exec, work(2), &info));
  run(exec);
  CHECK(digits[0] == 1929 && digits[1] == 192);
  FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, capture(s, [&] { append<<<1, 1, 0, s>>>(digits, 1); }), &info));
  CHECK(info.result == cudaGraphExecUpdateErrorTopologyChanged);

  cudaGraph_t outer = newGraph();
  cudaGraphNode_t child;
  OK(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, work(3)));
  run(instantiate(outer));
  CHECK(digits[0] == 192939);
}

TEST(capture_refuses_what_a_graph_cannot_repeat) {
  Array<int> digits(1);
  Stream s, side;
  cudaGraph_t graph;
  cudaEvent_t event;
  void *memory;
  OK(cudaEventCreate(&event));
  auto spoiled = [&](cudaError_t atEnd, auto misuse) {
    OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
    misuse();
    FAILS(atEnd, cudaStreamEndCapture(s, &graph));
  };
  spoiled(cudaErrorStreamCaptureInvalidated, [&] { FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(s)); });
  spoiled(cudaErrorStreamCaptureInvalidated, [&] { FAILS(cudaErrorStreamCaptureUnsupported, cudaMalloc(&memory, 4)); });
  spoiled(cudaErrorStreamCaptureInvalidated, [&] { FAILS(cudaErrorStreamCaptureImplicit, cudaMemsetAsync(digits, 0, 4, cudaStreamLegacy)); });
  spoiled(cudaErrorStreamCaptureUnjoined, [&] {
    OK(cudaEventRecord(event, s)), OK(cudaStreamWaitEvent(side, event));
    append<<<1, 1, 0, side>>>(digits, 1);
  });
  FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, s>>>(digits, 5);
  FINISH();
  CHECK(*digits == 5);
}

TEST(graph_allocates) {
  Array<int> result(1);
  Stream s;
  int *memory;
  cudaGraphExec_t exec = instantiate(capture(s, [&] {
    OK(cudaMallocAsync(&memory, 4, s)), OK(cudaMemsetAsync(memory, 0, 4, s));
    append<<<1, 1, 0, s>>>(memory, 4);
  }));
  run(exec);
  FAILS(cudaErrorInvalidValue, cudaGraphLaunch(exec, 0));
  OK(cudaMemcpy(result, memory, 4, cudaMemcpyDefault)), OK(cudaFree(memory));
  CHECK(*result == 4);
  run(exec);
  OK(cudaFree(memory));
}

TEST(conditional_nodes) {
  Array<int> counts(3);
  Stream s;
  cudaGraph_t graph = newGraph();
  cudaGraphConditionalHandle more, which;
  OK(cudaGraphConditionalHandleCreate(&more, graph, 1, cudaGraphCondAssignDefault)), OK(cudaGraphConditionalHandleCreate(&which, graph));
  auto fill = [&](cudaGraph_t body, auto work) {
    OK(cudaStreamBeginCaptureToGraph(s, body, nullptr, nullptr, 0, cudaStreamCaptureModeRelaxed));
    work();
    OK(cudaStreamEndCapture(s, &body));
  };
  fill(graph, [&] { choose<<<1, 1, 0, s>>>(which, 0); });
  cudaGraphNode_t first, loop, branch;
  size_t one = 1;
  OK(cudaGraphGetNodes(graph, &first, &one));
  cudaGraphNodeParams p = {cudaGraphNodeTypeConditional};
  p.conditional = {more, cudaGraphCondTypeWhile, 1, nullptr};
  OK(cudaGraphAddNode(&loop, graph, &first, 1, &p));
  fill(p.conditional.phGraph_out[0], [&] { countDown<<<1, 1, 0, s>>>(counts, counts + 1, more); });
  p.conditional = {which, cudaGraphCondTypeIf, 2, nullptr};
  OK(cudaGraphAddNode(&branch, graph, &loop, 1, &p));
  for (int i = 0; i < 2; i++) fill(p.conditional.phGraph_out[i], [&] { append<<<1, 1, 0, s>>>(counts + 2, i + 1); });
  cudaGraphExec_t exec = instantiate(graph);
  for (int turns : {5, 3}) counts[0] = turns, run(exec);
  CHECK(counts[1] == 8 && counts[2] == 22);
}

TEST(user_object_outlasts_its_graph) {
  static std::atomic<bool> destroyed;
  cudaUserObject_t object;
  cudaGraph_t graph = newGraph();
  OK(cudaUserObjectCreate(&object, nullptr, [](void *) { destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  cudaGraphExec_t exec = instantiate(graph);
  OK(cudaGraphDestroy(graph)), run(exec);
  CHECK(!destroyed);
  OK(cudaGraphExecDestroy(exec));
  while (!destroyed) std::this_thread::yield();
}

TEST(pools_count_what_is_used) {
  cudaMemPoolProps props = {cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  cudaMemPool_t pool, usual;
  OK(cudaMemPoolCreate(&pool, &props)), OK(cudaDeviceGetDefaultMemPool(&usual, 0));
  FAILS(cudaErrorInvalidValue, cudaMemPoolDestroy(usual));
  void *memory;
  unsigned long long now, highest;
  OK(cudaMallocFromPoolAsync(&memory, 4096, pool, 0)), OK(cudaFreeAsync(memory, 0)), FINISH();
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &now)), OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &highest));
  CHECK(now == 0 && highest == 4096);
  OK(cudaMemPoolDestroy(pool));
}

} // namespace
