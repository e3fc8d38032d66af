#include "core/cpu/fast/call_sites.h"

#if !defined(HAS_CALL_SITES)
const Op exit_ops[2] = {0};
#else

/* Once all are taken, they are given out again. */
#define SITE_COUNT 32768
#define SITE_SIZE 22
#define DETOUR_SIZE 22

#define QUOTED(text) #text
#define NUMBER(name) QUOTED(name)

_Static_assert(offsetof(Op, handler) == 0 && offsetof(Op, successor) == 8, "the sites read these");

/* rax is the op, and rbx the machine. rbp is return_op, which stands in for the successor
 * should another machine thread the op just as a site calls it.
 *
 * After its call, a site runs on into the next if that is the op's site, as far as the low byte
 * tells. Otherwise it takes its own detour, which goes to the op's site or calls threaded ops. */
/* clang-format off */
__asm__(
    ".text\n"
    ".balign 16\n"
    "enter_sites:\n"
    "    push %rbx\n"
    "    push %rbp\n"
    "    push %rax\n" /* aligns the stack */
    "    mov %rdi, %rbx\n"
    "    mov %rsi, %rax\n"
    "    mov %rdx, %rbp\n"
    "    jmp detours\n"

    ".balign 2\n int3\n"
    "leave_sites:\n" /* the site of the exit ops */
    "    pop %rcx\n"
    "    pop %rbp\n"
    "    pop %rbx\n"
    "    ret\n"

    ".balign 2\n int3\n"
    "no_site_yet:\n"
    "    mov %rax, %rdi\n"
    "    call take_next_site\n"
    "    jmp detours\n"

    ".balign 256\n int3\n"
    "call_sites:\n"
    ".set .Lsite, 0\n"
    ".rept " NUMBER(SITE_COUNT) "\n"
    "    mov %rax, %rsi\n"
    "    mov %rbx, %rdi\n"
    "    mov %rbp, %rdx\n"
    "    rex.w call *(%rax)\n" /* the prefix makes the size even */
    "    cmpb $(1 + (.Lsite + 1) * " NUMBER(SITE_SIZE) ") & 255, 8(%rax)\n"
    "    .byte 0x0F, 0x85\n"   /* jne, in the form that has this size at any distance */
    "    .long detours + .Lsite * " NUMBER(DETOUR_SIZE) " - (. + 4)\n"
    "    .set .Lsite, .Lsite + 1\n"
    ".endr\n"

    "detours:\n"
    ".rept " NUMBER(SITE_COUNT) "\n"
    "1:  mov 8(%rax), %rdx\n"
    "    test $1, %dl\n"
    "    jz 2f\n"
    "    notrack jmp *%rdx\n"
    "2:  mov %rax, %rsi\n"
    "    mov %rbx, %rdi\n"
    "    call *(%rax)\n"
    "    jmp 1b\n"
    ".endr\n");
/* clang-format on */

const Op *HANDLER_ABI enter_sites(Gba *gba, const Op *op, uintptr_t successor);
void leave_sites(void), no_site_yet(void), call_sites(void);

const Op *HANDLER_ABI return_op(HANDLER_PARAMETERS) {
    (void)gba;
    (void)successor;
    return op;
}

/* A site may mistake one of these for its neighbour's op, and call it. */
#define EXIT_OP {.handler = {return_op}, .successor.bits = (uintptr_t)leave_sites}
const Op exit_ops[2] = {EXIT_OP, EXIT_OP};

const Op *run_call_sites(Gba *gba, const Op *op) {
    return enter_sites(gba, op, (uintptr_t)return_op);
}

void make_called(Op *op, const CodeTiming *timing, Kind kind) {
    op->handler = timing->called_handlers[kind];
    op->successor.bits = (uintptr_t)no_site_yet;
}

/* Sites are taken in the order in which ops first run. So the path that the code took then needs no
 * detour, even where it jumps. */
__attribute__((used)) static const Op *HANDLER_ABI take_next_site(Op *op) {
    static unsigned taken;
    unsigned number = __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED) % SITE_COUNT;
    uintptr_t none = (uintptr_t)no_site_yet, site = (uintptr_t)call_sites + number * SITE_SIZE;
    __atomic_compare_exchange_n(&op->successor.bits, &none, site, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return op;
}

/* Whoever finds an op's new successor must find the next op threaded, and whoever finds its new
 * handler must find its new successor. Hence the order of the stores, and of the first two loads.
 */
void thread_block(const CodeTiming *timing, const Op *op) {
    uintptr_t handler = __atomic_load_n(&op->handler.bits, __ATOMIC_ACQUIRE);
    if (!op_is_called(op))
        return;
    Kind kind = 0;
    while (timing->called_handlers[kind].bits != handler)
        kind++;
    const Op *next = op + kind_length(kind);
    Handler successor = handler_of(timing, KIND_CHECKPOINT);
    if (!op_ends_block(next - 1)) {
        thread_block(timing, next);
        successor = next->handler;
    }
    Op *changed = (Op *)op;
    __atomic_store_n(&changed->successor.bits, successor.bits, __ATOMIC_RELEASE);
    __atomic_store_n(&changed->handler.bits, handler_of(timing, kind).bits, __ATOMIC_RELEASE);
}

#endif
