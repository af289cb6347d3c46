#pragma once

#include <pthread.h>

static void* call(void* function) {
  ((void (*)(void))function)();
  return NULL;
}

static pthread_t start(void (*function)(void)) {
  pthread_t thread;
  pthread_create(&thread, NULL, call, (void*)function);
  return thread;
}

static void together(void (*first)(void), void (*second)(void)) {
  pthread_t one = start(first);
  pthread_t two = start(second);
  pthread_join(one, NULL);
  pthread_join(two, NULL);
}
