// Preloaded into clang, this stops it just before main, and runs main in a copy of the process for each request.
//
// Standard input is a socket. A request has a command's words, each ended by a zero, and the descriptors for its
// output and its errors. The answer is the copy's process ID, or -1.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef int Main(int argc, char **argv, char **envp);
typedef int Start(Main *main, int argc, char **argv, void *init, void *fini, void *loaderFini, void *stackEnd);

static Main *clangMain;
static char text[LONGEST], *words[LONGEST + 1];

// ps reads a process's words from where its first ones were, which is title.
static int runCommand(char *title, size_t length, const int outputs[2], pid_t parent) {
  int count = 0, nothing = open("/dev/null", O_RDONLY);
  if (setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent) _exit(127);
  if (dup2(nothing, 0) < 0 || dup2(outputs[0], 1) < 0 || dup2(outputs[1], 2) < 0) _exit(127);
  close(nothing), close(outputs[0]), close(outputs[1]);
  memcpy(title, text, length);
  for (size_t at = 0; at < length; at += strlen(text + at) + 1) words[count++] = text + at;
  return clangMain(count, words, environ);
}

static int serve(int argc, char **argv, char **envp) {
  (void)envp;
  // The last argument is the program that was started. Neither a wrapper nor the clang that it runs can stand in for that.
  if (strcmp(argv[argc - 1], (char *)getauxval(AT_EXECFN)) || !dlsym(RTLD_DEFAULT, "LLVMContextCreate")) _exit(1);
  char *end = strchr(argv[argc - 1], 0);
  if (end - argv[0] < LONGEST) _exit(1);
  memset(argv[1], 0, end - argv[1]);
  unsetenv("LD_PRELOAD");
  for (pid_t parent = getppid();;) {
    int outputs[2];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof outputs)];
    struct iovec data = {text, sizeof text};
    struct msghdr request = {.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    ssize_t length = recvmsg(0, &request, 0);
    if (length <= 0 || request.msg_flags & (MSG_TRUNC | MSG_CTRUNC) || !CMSG_FIRSTHDR(&request)) _exit(1);
    memcpy(outputs, CMSG_DATA(CMSG_FIRSTHDR(&request)), sizeof outputs);
    // This is fork, but that the copy is goffload's child. So goffload can wait for it as for any other.
    pid_t pid = syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (pid == 0) return runCommand(argv[0], length, outputs, parent);
    close(outputs[0]), close(outputs[1]);
    if (write(0, &pid, sizeof pid) != sizeof pid) _exit(1);
  }
}

int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini, void *loaderFini, void *stackEnd) {
  clangMain = main;
  return ((Start *)dlsym(RTLD_NEXT, "__libc_start_main"))(serve, argc, argv, init, fini, loaderFini, stackEnd);
}
