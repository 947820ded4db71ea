/* printf on AMD's GPUs. LLVM 19's device runtime leaves it to a C library, which asks a server in libomptarget.
 * The two sides share ports. A port belongs to the device while its two mailboxes hold the same number. */
#include <stddef.h>
#include <stdint.h>

#ifdef __AMDGCN__
#define LANES __builtin_amdgcn_wavefrontsize()
#define LANE __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0))
#endif

enum { PRINT_TO_STDOUT = 21, PACKET_SIZE = 64 };

/* The host fills it in. */
extern struct client {
  uint32_t ports, *from_host, *to_host;
  struct {
    uint64_t lanes;
    uint16_t request;
  } *headers;
  uint64_t (*packets)[PACKET_SIZE / 8];
  uint32_t locks[128];
} *__llvm_libc_rpc_client;

static uint64_t *await_packet(struct client *c, uint32_t port) {
  while (__atomic_load_n(&c->from_host[port], __ATOMIC_ACQUIRE) != __atomic_load_n(&c->to_host[port], __ATOMIC_RELAXED)) {}
  return c->packets[port * LANES + LANE];
}

static void hand_over(struct client *c, uint32_t port) {
  __atomic_store_n(&c->to_host[port], !__atomic_load_n(&c->to_host[port], __ATOMIC_RELAXED), __ATOMIC_RELEASE);
}

/* The bytes follow their count, in as many packets as they fill. */
static void send_bytes(struct client *c, uint32_t port, const char *bytes, uint64_t count) {
  uint64_t sent = 0;
  for (int at = sizeof count; at || sent < count; at = 0) {
    uint64_t *packet = await_packet(c, port);
    for (packet[0] = count; at < PACKET_SIZE && sent < count; at++) ((char *)packet)[at] = bytes[sent++];
    hand_over(c, port);
  }
}

static void send_text(struct client *c, uint32_t port, const char *text) {
  uint64_t count = 0;
  while (text[count++]) {}
  send_bytes(c, port, text, count);
}

static int print_alone(struct client *c, const char *format, const void *arguments, size_t size) {
  uint32_t port = 0;
  while (__atomic_fetch_or(&c->locks[port / 32], 1u << port % 32, __ATOMIC_ACQUIRE) >> port % 32 & 1) port = (port + 1) % c->ports;
  await_packet(c, port);
  c->headers[port].lanes = 1ul << LANE, c->headers[port].request = PRINT_TO_STDOUT;
  send_text(c, port, format);
  send_bytes(c, port, arguments, size);
  /* The host asks for each string among the arguments, and then tells the length of what it printed. */
  uint64_t *answer;
  while ((answer = await_packet(c, port))[1]) send_text(c, port, (const char *)answer[1]);
  int length = answer[0];
  __atomic_fetch_and(&c->locks[port / 32], ~(1u << port % 32), __ATOMIC_RELEASE);
  return length;
}

/* Lanes take turns, since one that waited for a port would hold up the one that has it. */
int rpc_fprintf(void *stream, const char *format, void *arguments, size_t size) {
  (void)stream;
  int length = 0;
  for (volatile uint32_t turn = 0; turn < LANES; turn++)
    if (turn == LANE) length = print_alone(__llvm_libc_rpc_client, format, arguments, size);
  return length;
}
