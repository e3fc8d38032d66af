/* What such a register will hold follows from the time. So the loop is tried on each coming
 * value, with a copy of the CPU, until one would end it. */
#include "core/cpu/fast/clock_wait.h"

#include "core/cpu/dataflow.h"
#include "core/cpu/fast/direct_access.h"
#include "core/cpu/stages.h"

/* A loop's instructions before its branch, where a load has what it reads as its immediate. */
typedef struct {
    Instruction body[LONGEST_WAIT_LOOP];
    Instruction *clock_load;
    Condition goes_round;
    WaitKey key;
} Loop;

/* Whether it always takes the same time, and makes no use of the previous turn's flags. That the
 * registers carry nothing over is known from idle_loop_is_likely. */
static bool is_plain(const Instruction *instruction) {
    if (instruction->condition != IF_ALWAYS || instruction->shift == SHIFT_RRX ||
        instruction->operand == OPERAND_REGISTER_SHIFT || instruction->rd == PC)
        return false;
    return instruction->form == FORM_LOAD ||
           (instruction->form == FORM_ALU && !alu_reads_carry(instruction->operation) &&
            !bits(dataflow_of(instruction).reads, PC, 1));
}

ALWAYS_INLINE void perform(Cpu *cpu, const Instruction *instruction) {
    if (instruction->form == FORM_LOAD) {
        cpu->r[instruction->rd] = instruction->immediate;
        return;
    }
    u32 result = compute_alu(cpu, instruction);
    if (!alu_only_tests(instruction->operation))
        cpu->r[instruction->rd] = result;
}

static bool is_timer(u32 offset) {
    return offset - REG_TM0CNT_L < 4 * TIMER_COUNT && offset % 4 == 0;
}

/* False unless it reads plain memory, or is the loop's one read of a clock. */
static bool resolve_load(const Gba *gba, Cpu *cpu, Loop *loop, Instruction *load) {
    cpu_begin_transfer(cpu, load);
    u32 address = cpu->progress.transfer_address, offset = address - IO_BASE, value = 0;
    bool is_clock = offset - REG_DISPSTAT < 4 || (is_timer(offset) && load->size == 2);
    if (is_clock && address % load->size == 0 && !loop->clock_load) {
        loop->key.clock_offset = offset;
        loop->clock_load = load;
    } else if (!load_directly(gba, address, load->size, load->is_signed, &value)) {
        return false;
    }
    load->immediate = value;
    return true;
}

/* False for a loop of another kind. */
static bool read_loop(const Runner *run, const Op *branch, Cpu *cpu, Loop *loop) {
    WaitKey *key = &loop->key;
    unsigned size = run->timing->size;
    u32 varying = 0; /* the registers whose value follows from the clock */
    u32 written = 0;
    *key = (WaitKey){
        .length = (u32)-branch->distance, .opcode_size = size, .dispstat = IO(run->gba, DISPSTAT)};
    loop->clock_load = NULL;
    loop->goes_round = branch->condition;
    for (unsigned i = 0; i <= key->length; i++)
        key->opcodes[i] = bus_peek_opcode(run->gba, runner_address(run) + i * size, size);
    for (unsigned i = 0; i < key->length; i++) {
        Instruction *instruction = &loop->body[i];
        cpu->r[PC] = runner_address(run) + i * size;
        decode(key->opcodes[i], run->timing->thumb, instruction);
        Dataflow flow = dataflow_of(instruction);
        bool varies = flow.reads & varying;
        if (!is_plain(instruction) || (instruction->form == FORM_LOAD &&
                                       (varies || !resolve_load(run->gba, cpu, loop, instruction))))
            return false;
        if (instruction->form == FORM_LOAD)
            key->loaded[i] = instruction->immediate;
        else
            for (u32 inputs = flow.reads & ~written; inputs; inputs &= inputs - 1)
                key->r[lowest_bit(inputs)] = cpu->r[lowest_bit(inputs)];
        written |= flow.writes;
        varying =
            merge_bits(varying, varies || instruction == loop->clock_load ? ~0u : 0, flow.writes);
        perform(cpu, instruction);
    }
    key->flags = cpu_cpsr(cpu) >> 28; /* it may test some that it does not set */
    return loop->clock_load;
}

/* When the clock first has a value that ends the loop, or some time from `limit` on. */
static Time try_values(Gba *gba, Cpu *cpu, const Loop *loop, Time time, Time limit) {
    Instruction *load = loop->clock_load;
    u32 offset = loop->key.clock_offset;
    while (time < limit) {
        Time changes_at = NEVER;
        gba->hw.now = time;
        u32 value = is_timer(offset)
                        ? timer_foresee_counter(gba, (offset - REG_TM0CNT_L) / 4, time, &changes_at)
                        : io_read(gba, offset, load->size, &changes_at);
        load->immediate = loaded_value(value, 0, load->size, load->is_signed);
        for (unsigned i = 0; i < loop->key.length; i++)
            perform(cpu, &loop->body[i]);
        if (!condition_holds(&cpu->flags, loop->goes_round))
            break;
        time = changes_at;
    }
    return time;
}

static KnownWait *known_wait(KnownWaits *known, const WaitKey *key) {
    for (unsigned i = 0; i < KNOWN_WAITS; i++)
        if (memcmp(&known->waits[i].key, key, sizeof *key) == 0)
            return &known->waits[i];
    KnownWait *wait = &known->waits[known->oldest++ % KNOWN_WAITS];
    *wait = (KnownWait){.key = *key};
    return wait;
}

/* Only the part of the frame that is not yet known is tried. */
static Time wait_for_beam(Gba *gba, Cpu *cpu, const Loop *loop, Time now, Time limit) {
    KnownWait *wait = known_wait(&gba->fast_run.known_waits, &loop->key);
    u32 position = display_position(now);
    u32 since = (position + GBA_FRAME_CYCLES - wait->first) % GBA_FRAME_CYCLES;
    if (since > wait->cycles) {
        Time known_from = now + (GBA_FRAME_CYCLES - since);
        Time until = try_values(gba, cpu, loop, now, MIN(known_from, limit));
        if (until >= known_from)
            until = MAX(until, known_from + wait->cycles);
        wait->first = position;
        wait->cycles = (u32)(until - now);
        since = 0;
    }
    Time until = try_values(gba, cpu, loop, now - since + wait->cycles, limit);
    wait->cycles = (u32)MIN(until - now + since, GBA_FRAME_CYCLES);
    return until;
}

bool clock_wait_lasts_until(const Runner *run, const Op *branch, Time *until) {
    Gba *gba = run->gba;
    Time now = runner_now(run), deadline = gba->fast_run.deadline;
    Cpu cpu = gba->hw.cpu;
    cpu_set_thumb(&cpu, run->timing->thumb);
    Loop loop;
    if (!read_loop(run, branch, &cpu, &loop))
        return false;
    Time end = is_timer(loop.key.clock_offset) ? try_values(gba, &cpu, &loop, now, deadline)
                                               : wait_for_beam(gba, &cpu, &loop, now, deadline);
    *until = MIN(end, deadline);
    return true;
}
