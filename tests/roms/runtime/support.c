// What guest.h declares, and the two library functions that the compiler calls by itself.
#include "guest.h"

extern volatile u32 result_count, results[MAX_RESULTS];

void report(u32 value) {
    if (result_count < MAX_RESULTS)
        results[result_count] = value;
    result_count++;
}

void wait_for_line(unsigned line) {
    while (VCOUNT == line) {
    }
    while (VCOUNT != line) {
    }
}

static void (*volatile irq_callback)(u32 flags);

IN_IWRAM ARM static void acknowledge_irq(void) {
    u32 flags = IE & IF;
    IF = flags;
    BIOS_IRQ_FLAGS |= flags;
    if (irq_callback)
        irq_callback(flags);
}

void enable_irqs(u32 mask, void (*callback)(u32 flags)) {
    irq_callback = callback;
    IRQ_HANDLER = acknowledge_irq;
    IE = mask;
    IME = 1;
}

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((u8 *)to)[i] = ((const u8 *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((u8 *)to)[i] = byte;
    return to;
}
