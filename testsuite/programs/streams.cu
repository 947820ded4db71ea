// Streams are asynchronous, and ordered as CUDA says. A gate holds a stream until the
// test opens it, so nothing here depends on timing.
//
// RUN: %builtin -O2 %s -o %t && %t
// RUN: %if cuda %{ %toolkit -O2 -fgpu-default-stream=per-thread %s -o %t && %t %}
#include "check.h"

#include <atomic>
#include <thread>

namespace {

__global__ void append(volatile int *digits, int digit) { *digits = 10 * *digits + digit; }
__global__ void awaitHost(volatile int *flag) {
  while (*flag == 0) continue;
  *flag = 2;
}

struct Gate {
  std::atomic<bool> open{false};
  explicit Gate(cudaStream_t stream) {
    OK(cudaLaunchHostFunc(stream, [](void *gate) { while (!static_cast<Gate *>(gate)->open) std::this_thread::yield(); }, this));
  }
};

struct Stream {
  cudaStream_t handle;
  explicit Stream(unsigned flags = cudaStreamDefault) { OK(cudaStreamCreateWithFlags(&handle, flags)); }
  ~Stream() { OK(cudaStreamDestroy(handle)); }
  operator cudaStream_t() const { return handle; }
};

// A GPU loads a kernel at its first launch, and may wait for all streams to do it.
struct Pinned {
  int *word;
  Pinned() {
    OK(cudaMallocHost(&word, 2 * sizeof *word));
    word[0] = word[1] = 0;
    append<<<1, 1>>>(word, 0);
    FINISH();
  }
  ~Pinned() { OK(cudaFreeHost(word)); }
};

TEST(blocking_calls_within_the_device_return_at_once) {
  Pinned p;
  int *device;
  OK(cudaMalloc(&device, 2 * sizeof *device));
  OK(cudaMemset(device, 0, 2 * sizeof *device));
  OK(cudaMemcpy(device + 1, device, sizeof *device, cudaMemcpyDeviceToDevice));
  awaitHost<<<1, 1>>>(p.word);
  OK(cudaMemset(device, 1, sizeof *device));
  OK(cudaMemcpy(device + 1, device, sizeof *device, cudaMemcpyDeviceToDevice));
  __atomic_store_n(p.word, 1, __ATOMIC_SEQ_CST);
  OK(cudaMemcpy(p.word + 1, device + 1, sizeof *device, cudaMemcpyDeviceToHost));
  CHECK(p.word[0] == 2 && p.word[1] == 0x01010101);
  OK(cudaFree(device));
}

TEST(a_copy_within_the_host_is_done_when_it_returns) {
  Pinned p;
  Stream stream;
  OK(cudaLaunchHostFunc(stream, [](void *word) { std::this_thread::sleep_for(std::chrono::milliseconds(20)), *static_cast<int *>(word) = 7; }, p.word));
  OK(cudaMemcpyAsync(p.word + 1, p.word, sizeof *p.word, cudaMemcpyHostToHost, stream));
  CHECK(p.word[1] == 7);
}

TEST(a_launch_returns_at_once) {
  Pinned p;
  awaitHost<<<1, 1>>>(p.word);
  CHECK_STATUS(cudaErrorNotReady, cudaStreamQuery(0));
  __atomic_store_n(p.word, 1, __ATOMIC_SEQ_CST);
  FINISH();
  CHECK(*p.word == 2);
}

TEST(streams_pass_one_another_until_an_event_joins_them) {
  Pinned p;
  Stream held, free;
  cudaEvent_t passed;
  OK(cudaEventCreate(&passed));
  Gate gate(held);
  append<<<1, 1, 0, held>>>(p.word, 2);
  OK(cudaEventRecord(passed, held));
  append<<<1, 1, 0, free>>>(p.word, 1);
  OK(cudaStreamSynchronize(free));
  OK(cudaStreamWaitEvent(free, passed));
  append<<<1, 1, 0, free>>>(p.word, 3);
  float milliseconds;
  CHECK_STATUS(cudaErrorNotReady, cudaEventQuery(passed));
  CHECK_STATUS(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, passed, passed));
  CHECK_STATUS(cudaErrorNotReady, cudaStreamQuery(free));
  cudaGetLastError();
  gate.open = true;
  OK(cudaStreamSynchronize(free));
  CHECK(*p.word == 123);
  OK(cudaEventDestroy(passed));
}

TEST(the_legacy_stream_takes_turns_with_blocking_ones) {
  Pinned p;
  Stream before, after, apart(cudaStreamNonBlocking);
  Gate gate(before);
  append<<<1, 1, 0, before>>>(p.word, 2);
  append<<<1, 1, 0, cudaStreamLegacy>>>(p.word, 3);
  append<<<1, 1, 0, after>>>(p.word, 4);
  append<<<1, 1, 0, apart>>>(p.word, 1);
  OK(cudaStreamSynchronize(apart));
  gate.open = true;
  OK(cudaStreamSynchronize(after));
  CHECK(*p.word == 1234);
}

TEST(each_thread_has_a_stream) {
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
  const cudaStream_t own = 0;
#else
  const cudaStream_t own = cudaStreamPerThread;
#endif
  Pinned p;
  Gate gate(own);
  append<<<1, 1, 0, own>>>(p.word, 2);
  std::thread([&] {
    append<<<1, 1, 0, own>>>(p.word, 1);
    OK(cudaStreamSynchronize(own));
  }).join();
  gate.open = true;
  OK(cudaStreamSynchronize(own));
  CHECK(*p.word == 12);
}

TEST(copies_and_callbacks_wait_their_turn) {
  Pinned p;
  Stream stream;
  int *device;
  OK(cudaMalloc(&device, 4));
  Gate gate(stream);
  OK(cudaMemcpyAsync(device, p.word, 4, cudaMemcpyHostToDevice, stream));
  append<<<1, 1, 0, stream>>>(device, 2);
  OK(cudaMemcpyAsync(p.word + 1, device, 4, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t status, void *word) { *static_cast<int *>(word) += status ? 0 : 100; }, p.word + 1, 0));
  p.word[0] = 1;
  gate.open = true;
  OK(cudaFree(device));
  OK(cudaStreamSynchronize(stream));
  CHECK(p.word[1] == 112);
}

TEST(flags_and_priorities) {
  int least, greatest, priority;
  unsigned flags;
  cudaStream_t stream;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest - 1));
  OK(cudaStreamGetPriority(stream, &priority));
  OK(cudaStreamGetFlags(stream, &flags));
  CHECK(greatest <= least && priority == greatest && flags == cudaStreamNonBlocking);
  OK(cudaStreamDestroy(stream));
  FAILS(cudaErrorInvalidValue, cudaStreamCreateWithFlags(&stream, 8));
}

TEST(captured_work_waits_for_its_graph) {
  Array<int> digits(1);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamCreate(&stream)), OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(digits, 4);
  OK(cudaStreamEndCapture(stream, &graph)), OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, stream)), OK(cudaGraphLaunch(exec, 0)), FINISH();
  CHECK(*digits == 44);
  OK(cudaGraphExecDestroy(exec)), OK(cudaGraphDestroy(graph)), OK(cudaStreamDestroy(stream));
}

} // namespace
