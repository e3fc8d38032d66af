/* The little that the pool needs of threads, on POSIX and on Windows. */
#ifndef HOST_THREADS_H
#define HOST_THREADS_H

#include <stdbool.h>

#include "host/system.h"

/* macOS and musl give threads far less by default. */
enum { THREAD_STACK_SIZE = 1 << 20 };

#ifdef _WIN32

#include <process.h>

typedef HANDLE Thread;
typedef unsigned ThreadResult;
#define THREAD_CALL __stdcall

/* A lock, and a condition to wait for under it. */
typedef struct {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} Monitor;

static inline bool thread_start(Thread *thread, ThreadResult(THREAD_CALL *main)(void *),
                                void *data) {
    *thread = (HANDLE)_beginthreadex(NULL, THREAD_STACK_SIZE, main, data, 0, NULL);
    return *thread != NULL;
}

static inline void thread_join(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

static inline void thread_yield(void) {
    SwitchToThread();
}

static inline long process_id(void) {
    return (long)GetCurrentProcessId();
}

static inline bool monitor_init(Monitor *monitor) {
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->changed);
    return true;
}

static inline void monitor_destroy(Monitor *monitor) {
    (void)monitor;
}

static inline void monitor_enter(Monitor *monitor) {
    AcquireSRWLockExclusive(&monitor->lock);
}

static inline void monitor_leave(Monitor *monitor) {
    ReleaseSRWLockExclusive(&monitor->lock);
}

static inline void monitor_wait(Monitor *monitor) {
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

static inline void monitor_wake_all(Monitor *monitor) {
    WakeAllConditionVariable(&monitor->changed);
}

#else

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef pthread_t Thread;
typedef void *ThreadResult;
#define THREAD_CALL

/* A lock, and a condition to wait for under it. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} Monitor;

static inline bool thread_start(Thread *thread, ThreadResult (*main)(void *), void *data) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    bool started = pthread_create(thread, &attributes, main, data) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static inline void thread_join(Thread thread) {
    pthread_join(thread, NULL);
}

static inline void thread_yield(void) {
    sched_yield();
}

static inline long process_id(void) {
    return (long)getpid();
}

static inline bool monitor_init(Monitor *monitor) {
    if (pthread_mutex_init(&monitor->lock, NULL) != 0)
        return false;
    if (pthread_cond_init(&monitor->changed, NULL) == 0)
        return true;
    pthread_mutex_destroy(&monitor->lock);
    return false;
}

static inline void monitor_destroy(Monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

static inline void monitor_enter(Monitor *monitor) {
    pthread_mutex_lock(&monitor->lock);
}

static inline void monitor_leave(Monitor *monitor) {
    pthread_mutex_unlock(&monitor->lock);
}

static inline void monitor_wait(Monitor *monitor) {
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

static inline void monitor_wake_all(Monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}

#endif
#endif
