// Calls of the C library: those that twinrun must refuse by name, and those whose effects it must see.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "programs.h"
#include "together.h"

static int ends[2];
static char buffer[4096];
static volatile long result;

static int empty_pipe(void) { return pipe(ends) == 0 ? ends[0] : -1; }
static int quiet_socket(void) { return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? ends[0] : -1; }

static int listener(void) {
  int unnamed = socket(AF_UNIX, SOCK_STREAM, 0);
  struct sockaddr any = {AF_UNIX};
  return bind(unnamed, &any, sizeof any.sa_family) == 0 && listen(unnamed, 1) == 0 ? unnamed : -1;
}

static void calls_fork(void) { result = fork(); }
static void calls_system(void) { result = system("true"); }
static void calls_getrandom(void) { result = getrandom(buffer, 8, 0); }
static void calls_arc4random_uniform(void) { result = arc4random_uniform(6); }
static void calls_open(void) { result = open64("/dev/urandom", O_RDONLY); }
static void waits_in_read(void) { result = read(empty_pipe(), buffer, 1); }
static void waits_in_readv(void) { result = readv(empty_pipe(), &(struct iovec){buffer, 1}, 1); }
static void waits_in_recv(void) { result = recv(quiet_socket(), buffer, 1, 0); }
static void waits_in_eventfd_read(void) { result = eventfd_read(eventfd(0, 0), &(eventfd_t){0}); }
static void calls_accept(void) { result = accept(listener(), NULL, NULL); }
static void calls_poll(void) { result = poll(&(struct pollfd){listener(), POLLIN}, 1, -1); }
static void calls_ppoll(void) { result = ppoll(&(struct pollfd){listener(), POLLIN}, 1, NULL, NULL); }
static void waits_in_select(void) { result = select(0, NULL, NULL, NULL, NULL); }
static void waits_in_epoll_wait(void) { result = epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, -1); }
static void calls_pause(void) { result = pause(); }
static void calls_pthread_cancel(void) { result = pthread_cancel(pthread_self()); }
static void calls_timer_create(void) { result = timer_create(CLOCK_MONOTONIC, NULL, &(timer_t){0}); }
static void waits_in_write(void) {
  empty_pipe();
  while (write(ends[1], buffer, sizeof buffer) > 0) continue;
}

// twinrun does not intercept this call.
static void stuck_in_flock(void) {
  while (flock(open(".", O_RDONLY), LOCK_EX) == 0) continue;
}

// Each of these races with a plain write of the same bytes.
static char text[16] = "text";
static char greeting[16] = "hello";
static void change_text(void) { text[2] = text[4] = 0; }
#define RACING(name, call)                                \
  static void use_##name(void) { result = (long)(call); } \
  static void races_##name(void) { together(use_##name, change_text); }
RACING(memcpy, memcpy(buffer, text, 4))
RACING(memmove, memmove(text, greeting, 8))
RACING(memset, memset(text, 1, 4))
RACING(memcmp, memcmp(text, "text", 4) == 0)
RACING(strlen, strlen(text))
RACING(strcmp, strcmp(text, "te"))
RACING(strcpy, strcpy(text, "new"))
RACING(strncpy, strncpy(text, greeting, 8))
RACING(strcat, strcat(text, "s"))
RACING(snprintf, snprintf(text, sizeof text, "%ld", result + 100))
RACING(sprintf, sprintf(text, "%s", "new"))
RACING(strncat, strncat(text, greeting, 2))
RACING(strchr, strchr(text, 'z'))
RACING(strrchr, strrchr(text, 'z'))
RACING(strstr, strstr(text, greeting))
RACING(memchr, memchr(text, 'z', 8))
RACING(strdup, strdup(text))
RACING(strtok, strtok(text, "x"))
RACING(strsep, strsep(&(char*){text}, "x"))
RACING(read, read(open("/dev/zero", O_RDONLY), text, 4))
RACING(readv, readv(open("/dev/zero", O_RDONLY), (struct iovec[]){{buffer, 1}, {text, 4}}, 2))
RACING(pread, pread(open("/dev/zero", O_RDONLY), text, 4, 0))
RACING(fread, fread(text, 1, 4, fmemopen(greeting, 5, "r")))
RACING(fgets, fgets(text, 8, fmemopen(greeting, 5, "r")))
RACING(write, write(STDOUT_FILENO, text, 4))
RACING(send, send(quiet_socket(), text, 4, 0))
RACING(puts, puts(text))

// What is written before a send may be read after the receive.
static void send_message(void) {
  text[0] = 'n';
  send(ends[1], "!", 1, 0);
}
static void receive_message(void) {
  if (recv(ends[0], buffer, 1, MSG_DONTWAIT) == 1) assert(text[0] == 'n');
}
static void ordered_by_a_socket(void) {
  quiet_socket();
  together(send_message, receive_message);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int cleaned;
static void unlock(void* mutex) { pthread_mutex_unlock(mutex); }
static void clean(void* amount) { cleaned += *(int*)amount; }
static void exit_under_lock(void) {
  int amount = 2;
  pthread_mutex_lock(&lock);
  pthread_cleanup_push(unlock, &lock);
  pthread_cleanup_push(clean, &amount);
  pthread_cleanup_push(clean, NULL);
  pthread_cleanup_pop(0);
  pthread_exit(NULL);
  pthread_cleanup_pop(0);
  pthread_cleanup_pop(0);
}
static void cleanup_handlers(void) {
  together(exit_under_lock, exit_under_lock);
  assert(cleaned == 4);
}

static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static pthread_barrier_t barrier;
static sem_t semaphore;

// Each uses an object after its end. The mended form initialises it again first.
#define DESTROYED(name, initialise, destroy, use) \
  static void destroyed_##name(void) {            \
    initialise;                                   \
    destroy;                                      \
    if (mended) initialise;                       \
    use;                                          \
  }
DESTROYED(mutex, lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER, pthread_mutex_destroy(&lock), pthread_mutex_lock(&lock))
DESTROYED(condition, pthread_cond_init(&condition, NULL), pthread_cond_destroy(&condition), pthread_cond_signal(&condition))
DESTROYED(rwlock, pthread_rwlock_init(&rwlock, NULL), pthread_rwlock_destroy(&rwlock), pthread_rwlock_rdlock(&rwlock))
DESTROYED(spin, pthread_spin_init(&spin, 0), pthread_spin_destroy(&spin), pthread_spin_lock(&spin))
DESTROYED(barrier, pthread_barrier_init(&barrier, NULL, 1), pthread_barrier_destroy(&barrier), pthread_barrier_wait(&barrier))
DESTROYED(semaphore, sem_init(&semaphore, 0, 1), sem_destroy(&semaphore), sem_wait(&semaphore))

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void destroys_a_held_lock(void) {
  take_lock();
  pthread_mutex_destroy(&lock);
}
static void ends_with_a_lock(void) { together(take_lock, take_lock); }

static void nap(void) { sleep(2); }
static void joins_with_a_limit(void) {
  pthread_t sleeper = start(nap);
  assert(pthread_tryjoin_np(sleeper, NULL) == EBUSY);
  assert(pthread_timedjoin_np(sleeper, NULL, &(struct timespec){time(NULL) + 1}) == ETIMEDOUT);
  assert(pthread_timedjoin_np(sleeper, NULL, &(struct timespec){time(NULL) + 5}) == 0);
  for (pthread_t quick = start(change_text); pthread_tryjoin_np(quick, NULL) != 0;) continue;
  assert(text[2] == 0);
}

// As a lightweight semaphore does, it spins for long before it waits. But a timeout does not give its claim back.
static atomic_int permits;
static void claim_permit(void) {
  for (int round = 0; round < 10000 && permits <= 0; ++round) continue;
  result = permits-- > 0 || sem_timedwait(&semaphore, &(struct timespec){time(NULL) + 1}) == 0;
}
static void give_permit(void) {
  if (permits++ < 0) sem_post(&semaphore);
}
static void times_out_after_a_long_spin(void) {
  sem_init(&semaphore, 0, 0);
  together(claim_permit, give_permit);
  assert(result + permits == 1);
}

static void (*volatile again)(void);
static void recurses(void) {
  if (!again) again = recurses;
  again();
  again();
}

static atomic_int slots[4];
static void fill_slot(void) { slots[3] = 1; }
static void check_slot(void) { assert(slots[3] == 0); }
static void joins_nobody(void) {
  start(check_slot);
  start(fill_slot);
}

static void swap_weakly(void) { printf("%d\n", atomic_compare_exchange_weak(&slots[0], &(int){0}, 1)); }
static void swaps_weakly(void) { pthread_join(start(swap_weakly), NULL); }

static void count_up(void) { ++cleaned; }
static void loses_an_update(void) {
  together(count_up, count_up);
  printf("%d\n", cleaned);
}

static void fails_as_googletest_does(void) {
  puts("a.cpp:3: Failure\nExpected: 2\n[  FAILED  ] A.B\n\n\n\n\n\n 1 FAILED TEST");
  exit(1);
}

MAIN(PROGRAM(calls_fork), PROGRAM(calls_system), PROGRAM(calls_getrandom), PROGRAM(calls_arc4random_uniform),
     PROGRAM(calls_open), PROGRAM(waits_in_read), PROGRAM(waits_in_readv), PROGRAM(waits_in_recv),
     PROGRAM(waits_in_eventfd_read), PROGRAM(calls_accept), PROGRAM(calls_poll), PROGRAM(calls_ppoll),
     PROGRAM(waits_in_select), PROGRAM(waits_in_epoll_wait), PROGRAM(calls_pause), PROGRAM(calls_pthread_cancel),
     PROGRAM(calls_timer_create), PROGRAM(waits_in_write), PROGRAM(stuck_in_flock), PROGRAM(races_memcpy),
     PROGRAM(races_memmove), PROGRAM(races_memset), PROGRAM(races_memcmp), PROGRAM(races_strlen), PROGRAM(races_strcmp),
     PROGRAM(races_strcpy), PROGRAM(races_strncpy), PROGRAM(races_strcat), PROGRAM(races_snprintf),
     PROGRAM(races_sprintf), PROGRAM(ordered_by_a_socket), PROGRAM(cleanup_handlers), PROGRAM(races_strncat), PROGRAM(races_strchr), PROGRAM(races_strrchr), PROGRAM(races_strstr), PROGRAM(races_memchr), PROGRAM(races_strdup), PROGRAM(races_strtok), PROGRAM(races_strsep), PROGRAM(races_read), PROGRAM(races_readv), PROGRAM(races_pread), PROGRAM(races_fread), PROGRAM(races_fgets), PROGRAM(races_write), PROGRAM(races_send), PROGRAM(races_puts), PROGRAM(destroyed_mutex), PROGRAM(destroyed_condition), PROGRAM(destroyed_rwlock), PROGRAM(destroyed_spin), PROGRAM(destroyed_barrier), PROGRAM(destroyed_semaphore), PROGRAM(destroys_a_held_lock), PROGRAM(ends_with_a_lock), PROGRAM(joins_with_a_limit), PROGRAM(times_out_after_a_long_spin), PROGRAM(recurses), PROGRAM(joins_nobody), PROGRAM(swaps_weakly), PROGRAM(loses_an_update), PROGRAM(fails_as_googletest_does))
