#define _POSIX_C_SOURCE 200809L

#include "host/pool.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "host/clock.h"
#include "host/threads.h"

/* Waking a thread takes about as long as a frame, so one that waits stays awake for a moment. */
enum { SPIN_MICROSECONDS = 200 };

/* Each thread begins with the same range of items in every round, which keeps their memory in its
 * core's cache. Then it helps with the others' ranges. */
typedef struct {
    Pool *pool;
    Thread thread;
    atomic_size_t next;
    size_t end;
} Worker;

struct Pool {
    long process;
    unsigned threads; /* the caller, which is workers[0], and those that started */
    Monitor monitor;

    /* Written under the monitor. The atomics are also polled without it. */
    atomic_uint round, busy;
    bool open, quitting; /* a thread that wakes after the round has closed stays out of it */
    PoolWork *work;
    void *context;
    Worker workers[];
};

static void work_off(Pool *pool, unsigned first) {
    for (unsigned i = 0; i < pool->threads; i++) {
        Worker *owner = &pool->workers[(first + i) % pool->threads];
        for (size_t item; (item = atomic_fetch_add(&owner->next, 1)) < owner->end;)
            pool->work(pool->context, item);
    }
}

static void spin_until(atomic_uint *variable, unsigned value) {
    Stopwatch stopwatch = {0};
    while (atomic_load(variable) != value && stopwatch_read(&stopwatch) < SPIN_MICROSECONDS)
        thread_yield();
}

static ThreadResult THREAD_CALL worker_main(void *data) {
    Worker *worker = data;
    Pool *pool = worker->pool;
    for (unsigned seen = 0;;) {
        spin_until(&pool->round, seen + 1);
        monitor_enter(&pool->monitor);
        while (atomic_load(&pool->round) == seen)
            monitor_wait(&pool->monitor);
        seen = atomic_load(&pool->round);
        bool joins = pool->open, quits = pool->quitting;
        atomic_fetch_add(&pool->busy, joins);
        monitor_leave(&pool->monitor);
        if (quits)
            return 0;
        if (!joins)
            continue;

        work_off(pool, (unsigned)(worker - pool->workers));
        monitor_enter(&pool->monitor);
        if (atomic_fetch_sub(&pool->busy, 1) == 1)
            monitor_wake_all(&pool->monitor);
        monitor_leave(&pool->monitor);
    }
}

static Pool *pool_new(unsigned threads) {
    Pool *pool = calloc(1, sizeof *pool + threads * sizeof *pool->workers);
    if (!pool || !monitor_init(&pool->monitor)) {
        free(pool);
        return NULL;
    }
    pool->process = process_id();
    for (pool->threads = 1; pool->threads < threads; pool->threads++) {
        Worker *worker = &pool->workers[pool->threads];
        worker->pool = pool;
        if (!thread_start(&worker->thread, worker_main, worker))
            break;
    }
    return pool;
}

static void run_round(Pool *pool, size_t count, PoolWork *work, void *context) {
    monitor_enter(&pool->monitor);
    for (unsigned i = 0; i < pool->threads; i++) {
        atomic_store(&pool->workers[i].next, count * i / pool->threads);
        pool->workers[i].end = count * (i + 1) / pool->threads;
    }
    pool->work = work;
    pool->context = context;
    pool->open = true;
    atomic_fetch_add(&pool->round, 1);
    monitor_wake_all(&pool->monitor);
    monitor_leave(&pool->monitor);

    work_off(pool, 0);

    spin_until(&pool->busy, 0);
    monitor_enter(&pool->monitor);
    pool->open = false;
    while (atomic_load(&pool->busy))
        monitor_wait(&pool->monitor);
    monitor_leave(&pool->monitor);
}

void pool_run(Pool **pool, unsigned threads, size_t count, PoolWork *work, void *context) {
    if (*pool && (*pool)->process != process_id()) {
        pool_free(*pool);
        *pool = NULL;
    }
    if (!*pool && threads > 1)
        *pool = pool_new(threads);
    if (*pool) {
        run_round(*pool, count, work, context);
        return;
    }
    for (size_t item = 0; item < count; item++)
        work(context, item);
}

void pool_free(Pool *pool) {
    /* The child of a fork has none of the threads, and one of them may have held the lock. */
    if (pool && pool->process == process_id()) {
        monitor_enter(&pool->monitor);
        pool->quitting = true;
        atomic_fetch_add(&pool->round, 1);
        monitor_wake_all(&pool->monitor);
        monitor_leave(&pool->monitor);
        for (unsigned i = 1; i < pool->threads; i++)
            thread_join(pool->workers[i].thread);
        monitor_destroy(&pool->monitor);
    }
    free(pool);
}
