// Faults in C, with POSIX threads.
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "programs.h"
#include "together.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

// The lock is dropped between the check and the withdrawal.
static int balance = 100;
static void withdraw(void) {
  pthread_mutex_lock(&lock);
  bool enough = balance >= 70;
  if (!mended) {
    pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
  }
  if (enough) balance -= 70;
  pthread_mutex_unlock(&lock);
}
static void overdraft(void) {
  together(withdraw, withdraw);
  assert(balance >= 0);
}

static void transfer(pthread_mutex_t* first, pthread_mutex_t* second) {
  pthread_mutex_lock(first);
  pthread_mutex_lock(second);
  ++balance;
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
}
static void pay(void) { transfer(&lock, &other_lock); }
static void refund(void) { transfer(&other_lock, &lock); }
static void lock_order(void) { together(pay, mended ? pay : refund); }

// Another consumer can take the job between the broadcast and the wake-up.
static int jobs;
static void take_job(void) {
  pthread_mutex_lock(&lock);
  while (jobs == 0) {
    pthread_cond_wait(&changed, &lock);
    if (!mended) break;
  }
  assert(jobs > 0);
  --jobs;
  pthread_mutex_unlock(&lock);
}
static void add_jobs(void) {
  for (int job = 0; job < 2; ++job) {
    pthread_mutex_lock(&lock);
    ++jobs;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
  }
}
static void stolen_job(void) {
  pthread_t producer = start(add_jobs);
  together(take_job, take_job);
  pthread_join(producer, NULL);
}

// The flag changes outside the lock, so the signal can fall between the check and the wait.
static atomic_bool closed;
static void await_close(void) {
  pthread_mutex_lock(&lock);
  while (!closed) pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}
static void announce_close(void) {
  if (mended) pthread_mutex_lock(&lock);
  closed = true;
  if (mended) pthread_mutex_unlock(&lock);
  pthread_cond_signal(&changed);
}
static void lost_signal(void) { together(await_close, announce_close); }

static pthread_rwlock_t cache_lock = PTHREAD_RWLOCK_INITIALIZER;
static int cache_hits;
static void look_up(void) {
  (mended ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&cache_lock);
  ++cache_hits;
  pthread_rwlock_unlock(&cache_lock);
}
static void write_under_read_lock(void) { together(look_up, look_up); }

static pthread_once_t table_once = PTHREAD_ONCE_INIT;
static int* table;
static void make_table(void) { table = calloc(4, sizeof *table); }
static void use_table(void) {
  if (mended || !table) pthread_once(&table_once, make_table);
  assert(table[1] == 0);
}
static void check_before_once(void) { together(use_table, use_table); }

// A key's destructor adds its thread's count to the total without the lock.
static pthread_key_t count_key;
static long total;
static void add_to_total(void* count) {
  if (mended) pthread_mutex_lock(&lock);
  total += (long)count;
  if (mended) pthread_mutex_unlock(&lock);
}
static void count_three(void) { pthread_setspecific(count_key, (void*)3); }
static void key_destructor(void) {
  pthread_key_create(&count_key, add_to_total);
  together(count_three, count_three);
  assert(total == 6);
  pthread_key_delete(count_key);
}

// The producer waits for room while it holds the lock that the consumer needs.
static sem_t room, items;
static void produce(void) {
  for (int item = 0; item < 2; ++item) {
    if (mended) sem_wait(&room);
    pthread_mutex_lock(&lock);
    if (!mended) sem_wait(&room);
    ++jobs;
    pthread_mutex_unlock(&lock);
    sem_post(&items);
  }
}
static void consume(void) {
  for (int item = 0; item < 2; ++item) {
    sem_wait(&items);
    pthread_mutex_lock(&lock);
    --jobs;
    pthread_mutex_unlock(&lock);
    sem_post(&room);
  }
}
static void semaphore_under_lock(void) {
  sem_init(&room, 0, 1);
  sem_init(&items, 0, 0);
  together(produce, consume);
}

static pthread_spinlock_t spin_lock;
static void count_under_spin_lock(void) {
  bool held = (mended ? pthread_spin_lock : pthread_spin_trylock)(&spin_lock) == 0;
  ++total;
  if (held) pthread_spin_unlock(&spin_lock);
}
static void failed_trylock(void) {
  pthread_spin_init(&spin_lock, PTHREAD_PROCESS_PRIVATE);
  together(count_under_spin_lock, count_under_spin_lock);
}

// One barrier a round lets a fast thread overwrite the cell that its neighbour still reads.
static pthread_barrier_t round_end;
static int cells[2];
static void relax_cell(int own) {
  for (int round = 1; round <= 2; ++round) {
    cells[own] = round;
    pthread_barrier_wait(&round_end);
    assert(cells[1 - own] > 0);
    if (mended) pthread_barrier_wait(&round_end);
  }
}
static void relax_left(void) { relax_cell(0); }
static void relax_right(void) { relax_cell(1); }
static void one_barrier_a_round(void) {
  pthread_barrier_init(&round_end, NULL, 2);
  together(relax_left, relax_right);
}

// A timeout is taken for an answer.
static int answer;
static void answer_slowly(void) {
  sleep(60);
  pthread_mutex_lock(&lock);
  answer = 42;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
}
static void await_answer(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 30;
  pthread_mutex_lock(&lock);
  int error = 0;
  while (!answer && !error) error = pthread_cond_timedwait(&changed, &lock, &deadline);
  if (!mended || error != ETIMEDOUT) assert(answer == 42);
  pthread_mutex_unlock(&lock);
}
static void ignored_timeout(void) { together(answer_slowly, await_answer); }

static void* check_index(void* index) {
  assert(*(int*)index <= 2);
  return NULL;
}
static void address_of_loop_index(void) {
  pthread_t threads[2];
  int own[] = {0, 1};
  for (int index = 0; index < 2; ++index)
    pthread_create(&threads[index], NULL, check_index, mended ? &own[index] : &index);
  for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
}

// A request is admitted before it is counted, so the device can stop under it.
static atomic_int requests = 1;
static atomic_bool stopping, stopped;
static void finish_request(void) {
  if (--requests == 0) stopped = true;
}
static void serve_request(void) {
  if (mended) ++requests;
  bool admitted = !stopping;
  if (!mended) ++requests;
  if (admitted && stopped) exit(3);
  finish_request();
}
static void stop_device(void) {
  stopping = true;
  finish_request();
}
static void stopped_device(void) { together(serve_request, stop_device); }

// One reader among many writers sees the first half of an update without the second.
static atomic_int width, height;
static void resize(void) {
  width = 4;
  height = 3;
}
static void measure(void) {
  if (mended ? height : width) assert(width * height == 12);
}
static void half_an_update(void) {
  pthread_t writers[4];
  for (int index = 0; index < 4; ++index) writers[index] = start(resize);
  pthread_join(start(measure), NULL);
  for (int index = 0; index < 4; ++index) pthread_join(writers[index], NULL);
}

// C11's threads, whose functions in the C library do not call the POSIX ones by name.
static mtx_t ticket_lock;
static cnd_t ticket_drawn;
static int draw_ticket(void* ticket) {
  mtx_lock(&ticket_lock);
  *(long*)ticket = total;
  if (!mended) {
    mtx_unlock(&ticket_lock);
    mtx_lock(&ticket_lock);
  }
  ++total;
  cnd_signal(&ticket_drawn);
  mtx_unlock(&ticket_lock);
  return 7;
}
static void c11_tickets(void) {
  mtx_init(&ticket_lock, mtx_plain);
  cnd_init(&ticket_drawn);
  thrd_t threads[2];
  long tickets[2];
  for (int index = 0; index < 2; ++index) thrd_create(&threads[index], draw_ticket, &tickets[index]);
  mtx_lock(&ticket_lock);
  while (total < 2) cnd_wait(&ticket_drawn, &ticket_lock);
  mtx_unlock(&ticket_lock);
  for (int index = 0, result = 0; index < 2; ++index) {
    thrd_join(threads[index], &result);
    assert(result == 7);
  }
  assert(tickets[0] != tickets[1]);
}

MAIN(PROGRAM(overdraft), PROGRAM(lock_order), PROGRAM(stolen_job), PROGRAM(lost_signal), PROGRAM(write_under_read_lock),
     PROGRAM(check_before_once), PROGRAM(key_destructor), PROGRAM(semaphore_under_lock), PROGRAM(failed_trylock),
     PROGRAM(one_barrier_a_round), PROGRAM(ignored_timeout), PROGRAM(address_of_loop_index), PROGRAM(stopped_device),
     PROGRAM(half_an_update), PROGRAM(c11_tickets))
