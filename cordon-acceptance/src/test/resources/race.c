/* race FORBIDDEN-STREAM FORBIDDEN-DATAGRAM: one thread calls while another changes the address, a link and the
   descriptor under it. Prints how often each call reached the program's own sockets. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { ROUNDS = 3000, SWAPPED = 100 };
static struct sockaddr_un stream = {AF_UNIX, ""}, datagram = {AF_UNIX, ""};
static int unix_datagram, udp;
static char **forbidden;

static void *meddle(void *unused) {
  for (unsigned i = 0;; i++) {
    const char *streams[] = {"own", forbidden[1], "link"};
    strcpy(stream.sun_path, streams[i % 3]);
    strcpy(datagram.sun_path, i & 1 ? "own-datagram" : forbidden[2]);
    dup2(i & 2 ? unix_datagram : udp, SWAPPED);
    if (symlink(i & 1 ? "own" : forbidden[1], "next") == 0) rename("next", "link");
  }
  return unused;
}

static int serve(int type, const char *path) {
  struct sockaddr_un address = {AF_UNIX, ""};
  int server = socket(AF_UNIX, type | SOCK_NONBLOCK, 0);
  strcpy(address.sun_path, path);
  unlink(path);
  bind(server, (void *)&address, sizeof address);
  listen(server, 8);
  return server;
}

int main(int count, char **arguments) {
  int own = serve(SOCK_STREAM, "own"), own_datagram = serve(SOCK_DGRAM, "own-datagram"), connected = 0, sent = 0;
  char byte = 'x';
  struct iovec piece = {&byte, 1};
  struct msghdr message = {&datagram, sizeof datagram, &piece, 1};
  pthread_t thread;
  forbidden = arguments;
  unix_datagram = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);
  udp = socket(AF_INET, SOCK_DGRAM, 0);
  pthread_create(&thread, NULL, meddle, NULL);
  // On a busy machine the other thread can stand still for long, so it goes on until both calls have worked.
  for (int i = 0; i < ROUNDS || (!(connected && sent) && i < 100 * ROUNDS); i++) {
    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    connect(client, (void *)&stream, sizeof stream);
    close(client);
    connected += close(accept(own, NULL, NULL)) == 0;
    sendmsg(SWAPPED, &message, 0);
    sent += read(own_datagram, &byte, 1) == 1;
  }
  printf("%s\n", connected > 0 && sent > 0 ? "reached its own" : "reached nothing");
  return count != 3;
}
