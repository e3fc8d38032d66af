/* What the two registers will hold follows from the time. So the loop is tried on each coming
 * value, with a copy of the CPU, until one would end it. */
#include "core/cpu/fast/beam_wait.h"

#include "core/cpu/dataflow.h"
#include "core/cpu/fast/direct_access.h"
#include "core/cpu/stages.h"

/* A loop's instructions before its branch, where a load has what it reads as its immediate. */
typedef struct {
    Instruction body[LONGEST_WAIT_LOOP];
    unsigned length;
    Instruction *beam_load;
    u32 beam_offset; /* of the register that it reads */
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

/* False unless it reads plain memory, or is the loop's one read of the beam's registers. */
static bool resolve_load(const Gba *gba, Cpu *cpu, Loop *loop, Instruction *load) {
    cpu_begin_transfer(cpu, load);
    u32 address = cpu->progress.transfer_address, value = 0;
    if (address - (IO_BASE + REG_DISPSTAT) < 4 && address % load->size == 0 && !loop->beam_load) {
        loop->beam_offset = address - IO_BASE;
        loop->beam_load = load;
    } else if (!load_directly(gba, address, load->size, load->is_signed, &value)) {
        return false;
    }
    load->immediate = value;
    return true;
}

/* False for a loop of another kind. */
static bool read_loop(const Runner *run, Cpu *cpu, Loop *loop) {
    unsigned size = run->timing->size;
    u32 varying = 0; /* the registers whose value follows from the beam */
    loop->beam_load = NULL;
    for (unsigned i = 0; i < loop->length; i++) {
        Instruction *instruction = &loop->body[i];
        cpu->r[PC] = runner_address(run) + i * size;
        decode(bus_peek_opcode(run->gba, cpu->r[PC], size), run->timing->thumb, instruction);
        Dataflow flow = dataflow_of(instruction);
        bool varies = flow.reads & varying;
        if (!is_plain(instruction) || (instruction->form == FORM_LOAD &&
                                       (varies || !resolve_load(run->gba, cpu, loop, instruction))))
            return false;
        varying =
            merge_bits(varying, varies || instruction == loop->beam_load ? ~0u : 0, flow.writes);
        perform(cpu, instruction);
    }
    return loop->beam_load;
}

Time beam_wait_lasts_until(const Runner *run, const Op *branch) {
    Gba *gba = run->gba;
    Time until = runner_now(run), deadline = gba->fast_run.deadline;
    Cpu cpu = gba->hw.cpu;
    cpu_set_thumb(&cpu, run->timing->thumb);
    Loop loop;
    loop.length = (unsigned)-branch->distance;
    if (!read_loop(run, &cpu, &loop))
        return until;
    Instruction *load = loop.beam_load;
    while (until < deadline) {
        Time changes_at = NEVER;
        gba->hw.now = until;
        u32 value = io_read(gba, loop.beam_offset, load->size, &changes_at);
        load->immediate = loaded_value(value, 0, load->size, load->is_signed);
        for (unsigned i = 0; i < loop.length; i++)
            perform(&cpu, &loop.body[i]);
        if (!condition_holds(&cpu.flags, branch->condition))
            break;
        until = changes_at;
    }
    return MIN(until, deadline);
}
