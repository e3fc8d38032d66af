/* Goes through a loop's body, and follows what each register holds. */
#include "core/cpu/fast/loops/plan.h"

enum { NO_REGISTER = 0xFF };

/* What is known of a linear value. */
typedef struct {
    u16 follows; /* a bit for each register whose value at the turn's start it depends on */
    u8 base;     /* if it is one such register plus what never changes: that register */
} Linear;

typedef struct {
    LoopPlan *plan;
    bool fails;
    u8 place;
    u16 written; /* by the whole body */
    u16 read;    /* the registers whose value from before the turn is used */
    Value r[PC];
    Linear linear[MOST_LINEAR];
    bool knows_flags; /* they are those of compared[0] - compared[1] */
    Value compared[2];
} Planner;

static const Value zero = {.index = ZERO}, one = {.index = ONE};

static Value give_up(Planner *planner) {
    planner->fails = true;
    return zero;
}

static bool is_constant(const Planner *planner, Value value) {
    return !value.is_column && !(planner->linear[value.index].follows & planner->written);
}

/* ---- Values ---- */

static Value add_step(Planner *planner, LoopStep step) {
    LoopPlan *plan = planner->plan;
    for (u8 i = 0; i < plan->step_count; i++)
        if (!memcmp(&plan->steps[i], &step, sizeof step))
            return (Value){true, i};
    if (plan->step_count == MOST_COLUMNS)
        return give_up(planner);
    plan->steps[plan->step_count] = step;
    return (Value){true, plan->step_count++};
}

static u8 column_of(Planner *planner, Value value) {
    return value.is_column ? value.index
                           : add_step(planner, (LoopStep){STEP_SPREAD, .a = value.index}).index;
}

static Value combine(Planner *planner, LoopAction action, Value a, Value b) {
    u8 first = column_of(planner, a), second = column_of(planner, b);
    return add_step(planner, (LoopStep){(u8)action, .a = first, .b = second});
}

static Value add_sum(Planner *planner, Value a, Value b, u32 factor) {
    LoopPlan *plan = planner->plan;
    for (u8 i = FIRST_SUM; i < plan->sum_count; i++)
        if (plan->sums[i].a == a.index && plan->sums[i].b == b.index &&
            plan->sums[i].factor == factor)
            return (Value){false, i};
    if (plan->sum_count == MOST_LINEAR)
        return give_up(planner);
    const Linear *first = &planner->linear[a.index], *second = &planner->linear[b.index];
    plan->sums[plan->sum_count] = (Sum){a.index, b.index, factor};
    planner->linear[plan->sum_count] = (Linear){
        .follows = first->follows | second->follows,
        .base = is_constant(planner, b)                  ? first->base
                : is_constant(planner, a) && factor == 1 ? second->base
                                                         : NO_REGISTER,
    };
    return (Value){false, plan->sum_count++};
}

static Value constant(Planner *planner, u32 number) {
    return add_sum(planner, zero, one, number);
}

static Value add(Planner *planner, Value a, Value b, bool subtracts) {
    if (a.is_column || b.is_column)
        return combine(planner, subtracts ? STEP_SUB : STEP_ADD, a, b);
    return add_sum(planner, a, b, subtracts ? ~0u : 1);
}

static Value read(Planner *planner, unsigned index) {
    if (index == PC)
        return give_up(planner);
    Value value = planner->r[index];
    if (!value.is_column && value.index < PC)
        planner->read |= 1 << value.index;
    return value;
}

/* The checks of the stack look at every change of sp. */
static void write(Planner *planner, unsigned index, Value value) {
    if (index == PC || index == SP)
        give_up(planner);
    else
        planner->r[index] = value;
}

static Value operand(Planner *planner, const Instruction *instruction) {
    if (instruction->operand == OPERAND_IMMEDIATE)
        return constant(planner, instruction->immediate);
    Value value = read(planner, instruction->rm);
    unsigned amount = instruction->amount;
    if (instruction->operand == OPERAND_REGISTER_SHIFT || instruction->shift > SHIFT_ASR ||
        amount == 32)
        return give_up(planner);
    if (!amount)
        return value;
    if (instruction->shift == SHIFT_LSL && !value.is_column)
        return add_sum(planner, zero, value, 1u << amount);
    return add_step(planner, (LoopStep){(u8)(STEP_LSL + instruction->shift),
                                        .a = column_of(planner, value), .b = (u8)amount});
}

static Value choose(Planner *planner, Condition condition, Value yes, Value no) {
    Value a = planner->compared[0], b = planner->compared[1];
    Condition test = condition & ~1u;
    if (!planner->knows_flags || test == IF_MI || test == IF_VS)
        return give_up(planner);
    /* HI and GT are "below" and "less" the other way round; CS and GE are their opposites. */
    bool swaps = test == IF_HI || test == IF_GT;
    bool inverts = (condition & 1) ^ (test == IF_CS || test == IF_GE);
    LoopStep step = {.action = test == IF_EQ   ? STEP_IF_EQUAL
                               : test >= IF_GE ? STEP_IF_LESS
                                               : STEP_IF_BELOW};
    step.a = column_of(planner, swaps ? b : a);
    step.b = column_of(planner, swaps ? a : b);
    step.c = column_of(planner, inverts ? no : yes);
    step.d = column_of(planner, inverts ? yes : no);
    return add_step(planner, step);
}

/* ---- Instructions ---- */

static Value compute(Planner *planner, AluOperation operation, Value a, Value b) {
    switch (operation) {
    case ALU_AND: return combine(planner, STEP_AND, a, b);
    case ALU_EOR: return combine(planner, STEP_EOR, a, b);
    case ALU_SUB: return add(planner, a, b, true);
    case ALU_RSB: return add(planner, b, a, true);
    case ALU_ADD: return add(planner, a, b, false);
    case ALU_ORR: return combine(planner, STEP_ORR, a, b);
    case ALU_MOV: return b;
    case ALU_BIC: return combine(planner, STEP_BIC, a, b);
    case ALU_MVN: return add(planner, constant(planner, ~0u), b, true);
    default: return give_up(planner);
    }
}

static void set_flags(Planner *planner, const Instruction *instruction, Value a, Value b) {
    AluOperation operation = instruction->operation;
    /* Adding n and subtracting -n set the same flags, except for 0 and 0x80000000. */
    bool negates = (operation == ALU_ADD || operation == ALU_CMN) &&
                   instruction->operand == OPERAND_IMMEDIATE && instruction->immediate << 1;
    planner->knows_flags = instruction->condition == IF_ALWAYS &&
                           (operation == ALU_SUB || operation == ALU_CMP || negates);
    planner->compared[0] = a;
    planner->compared[1] = negates ? constant(planner, 0 - instruction->immediate) : b;
}

static void plan_alu(Planner *planner, const Instruction *instruction) {
    AluOperation operation = instruction->operation;
    Value a = alu_ignores_rn(operation) ? zero : read(planner, instruction->rn);
    Value b = operand(planner, instruction);
    if (!alu_only_tests(operation)) {
        Value result = compute(planner, operation, a, b);
        if (instruction->condition != IF_ALWAYS)
            result =
                choose(planner, instruction->condition, result, read(planner, instruction->rd));
        write(planner, instruction->rd, result);
    }
    if (instruction->sets_flags)
        set_flags(planner, instruction, a, b);
}

static u8 add_cost(Planner *planner, LoopCost cost) {
    LoopPlan *plan = planner->plan;
    if (plan->cost_count == MOST_COSTS)
        return give_up(planner).index;
    cost.place = planner->place;
    plan->load_costs |= (u32)(cost.kind == COST_LOAD) << plan->cost_count;
    plan->store_costs |= (u32)(cost.kind == COST_STORE) << plan->cost_count;
    plan->costs[plan->cost_count] = cost;
    return plan->cost_count++;
}

/* Every turn has to take the same time, so the multiplier must not change. */
static void plan_multiply(Planner *planner, const Instruction *instruction) {
    Value multiplier = read(planner, instruction->rs);
    if (!is_constant(planner, multiplier))
        give_up(planner);
    add_cost(planner,
             (LoopCost){COST_MULTIPLY, .value = multiplier, .count = instruction->accumulates});
    Value product = combine(planner, STEP_MUL, read(planner, instruction->rm), multiplier);
    if (instruction->accumulates)
        product = add(planner, product, read(planner, instruction->rn), false);
    write(planner, instruction->rd, product);
    planner->knows_flags &= !instruction->sets_flags;
}

static void plan_store(Planner *planner, u8 cost, u8 word, Value value) {
    LoopPlan *plan = planner->plan;
    if (plan->store_count == MOST_STORES)
        give_up(planner);
    else
        plan->stores[plan->store_count++] = (LoopStore){cost, word, column_of(planner, value)};
}

static void plan_transfer(Planner *planner, const Instruction *instruction) {
    bool multiple = instruction->form >= FORM_LOAD_MULTIPLE;
    bool loads = instruction->form == FORM_LOAD || instruction->form == FORM_LOAD_MULTIPLE;
    u32 list = multiple ? instruction->immediate : 1u << instruction->rd;
    Value base = read(planner, instruction->rn);
    Value offset =
        multiple ? constant(planner, 4 * count_bits(list)) : operand(planner, instruction);
    Value moved = base, address = base;
    if (instruction->write_back || multiple || instruction->pre_index)
        moved = add(planner, base, offset, instruction->descends);
    if (multiple ? instruction->descends : instruction->pre_index)
        address = moved;
    if (multiple && instruction->pre_index != instruction->descends)
        address = add(planner, address, constant(planner, 4), false);
    if (address.is_column && (multiple || !loads))
        give_up(planner);
    u8 cost = add_cost(planner, (LoopCost){loads ? COST_LOAD : COST_STORE, .value = address,
                                           .size = (u8)(multiple ? 4 : instruction->size),
                                           .count = (u8)count_bits(list),
                                           .is_signed = instruction->is_signed});
    for (u32 left = list, word = 0; left && !loads; left &= left - 1)
        plan_store(planner, cost, (u8)word++, read(planner, lowest_bit(left)));
    if (instruction->write_back)
        write(planner, instruction->rn, moved);
    LoopStep step = {address.is_column ? STEP_GATHER : STEP_LOAD, .a = cost};
    for (u32 left = list; left && loads; left &= left - 1, step.b++)
        write(planner, lowest_bit(left), add_step(planner, step));
}

static void plan_instruction(Planner *planner, const Instruction *instruction) {
    if (instruction->form == FORM_ALU)
        plan_alu(planner, instruction);
    else if (instruction->form == FORM_MULTIPLY)
        plan_multiply(planner, instruction);
    else
        plan_transfer(planner, instruction);
}

/* ---- The whole loop ---- */

/* The registers that the instruction writes. All of them if a plan cannot have it. */
static u32 registers_written(const Instruction *instruction) {
    u32 rd = 1u << instruction->rd, base = instruction->write_back ? 1u << instruction->rn : 0;
    if (instruction->form == FORM_ALU && instruction->condition != IF_NEVER)
        return alu_only_tests(instruction->operation) ? 0 : rd;
    switch (instruction->condition == IF_ALWAYS ? instruction->form : FORM_UNDEFINED) {
    case FORM_MULTIPLY: return rd;
    case FORM_LOAD: return rd | base;
    case FORM_LOAD_MULTIPLE: return instruction->immediate | base;
    case FORM_STORE:
    case FORM_STORE_MULTIPLE: return base;
    default: return ~0u;
    }
}

/* What one turn hands on to the next may only count. */
static bool turns_are_independent(const Planner *planner) {
    for (u32 carried = planner->read & planner->written; carried; carried &= carried - 1) {
        Value value = planner->r[lowest_bit(carried)];
        if (value.is_column || planner->linear[value.index].base != lowest_bit(carried))
            return false;
    }
    return true;
}

static bool only_moves(const Planner *planner) {
    const LoopPlan *plan = planner->plan;
    if (plan->cost_count == 0 || plan->cost_count > 2)
        return false;
    const LoopCost *load = &plan->costs[0], *store = &plan->costs[plan->cost_count - 1];
    bool copies = load != store;
    if (store->kind != COST_STORE || (copies && load->kind != COST_LOAD) ||
        load->size != store->size || load->count != store->count)
        return false;
    for (unsigned i = 0; i < plan->store_count; i++) {
        LoopStep step = plan->steps[plan->stores[i].column];
        if (copies ? step.action != STEP_LOAD || step.b != i
                   : step.action != STEP_SPREAD || !is_constant(planner, (Value){false, step.a}))
            return false;
    }
    return true;
}

bool plan_loop(const Instruction *body, unsigned length, LoopPlan *plan) {
    u32 written = 0;
    for (unsigned i = 0; i < length; i++)
        written |= registers_written(&body[i]);
    if (written >> PC)
        return false;

    *plan = (LoopPlan){.sum_count = FIRST_SUM, .written = (u16)written};
    Planner planner = {.plan = plan, .written = (u16)written};
    for (u8 i = 0; i < PC; i++) {
        planner.r[i].index = i;
        planner.linear[i] = (Linear){.follows = (u16)(1 << i), .base = i};
    }
    planner.linear[ZERO].base = planner.linear[ONE].base = NO_REGISTER;
    for (; planner.place < length && !planner.fails; planner.place++)
        plan_instruction(&planner, &body[planner.place]);
    Value a = planner.compared[0], b = planner.compared[1];
    if (planner.fails || !planner.knows_flags || a.is_column || b.is_column ||
        is_constant(&planner, a) == is_constant(&planner, b) || !turns_are_independent(&planner))
        return false;
    plan->counters = planner.read & planner.written;
    plan->compared[0] = a.index;
    plan->compared[1] = b.index;
    plan->only_moves = only_moves(&planner);
    memcpy(plan->ends_as, planner.r, sizeof plan->ends_as);
    return true;
}

static void add_up(const LoopPlan *plan, u32 *values) {
    for (unsigned i = FIRST_SUM; i < plan->sum_count; i++)
        values[i] = values[plan->sums[i].a] + values[plan->sums[i].b] * plan->sums[i].factor;
}

void find_linears(const LoopPlan *plan, const u32 *registers, Linears *linears) {
    memcpy(linears->starts, registers, ONE * sizeof(u32));
    linears->starts[ONE] = 1;
    add_up(plan, linears->starts);
    memset(linears->strides, 0, FIRST_SUM * sizeof(u32));
    for (u32 counters = plan->counters; counters; counters &= counters - 1) {
        unsigned i = lowest_bit(counters);
        linears->strides[i] = linears->starts[plan->ends_as[i].index] - registers[i];
    }
    add_up(plan, linears->strides);
}
