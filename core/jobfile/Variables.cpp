// The Interpreter's variables.
#include "jobfile/Interpreter.h"

#include "catalog/Secrets.h"

namespace weft::jobfile {
namespace {

// A launcher or the shell sets these, so a default written beside them does not apply.
bool isSetAtRunTime(std::string_view name) {
    return startsWithAnyOf(name, "SLURM_ OMPI_COMM_WORLD_ PMI_ PMIX_RANK PBS_ LSB_ BASH_") ||
           isOneOf(name, "RANDOM SECONDS LINENO PPID UID EUID USER HOME PIPESTATUS");
}

// Its value on `nodes`: that of the assignment for just these, or else of the one for all.
Traced valueOn(const Variable& variable, const NodeFilter& nodes) {
    const auto found = std::ranges::find(variable.assignments, nodes, &Assignment::nodes);
    return found == variable.assignments.end() ? Traced::hole() : found->value.value_or(Traced());
}

} // namespace

std::vector<Assignment> Interpreter::perNode(Assignment assignment) {
    const auto variableAt = [&](std::size_t index) -> const Variable* {
        const Symbol symbol = assignment.value->symbolAt(index).value_or(anything);
        const bool isPerNode = symbol >= firstPerNodeValue && symbol < firstInheritedValue;
        return isPerNode ? m_perNodeValues[symbol - firstPerNodeValue].get() : nullptr;
    };
    const Variable* first = nullptr;
    for (std::size_t i = 0; assignment.value && !m_perNodeValues.empty() && !first && i < assignment.value->size(); ++i)
        first = variableAt(i);
    if (!first) {
        std::vector<Assignment> only;
        only.push_back(std::move(assignment));
        return only;
    }

    std::vector<NodeFilter> groups;
    if (std::ranges::count(first->assignments, NodeFilter{}, &Assignment::nodes) == 0)
        groups.emplace_back();
    for (const Assignment& alternative : first->assignments)
        groups.push_back(alternative.nodes);
    std::vector<Assignment> alternatives;
    for (const NodeFilter& nodes : groups) {
        Traced value;
        for (std::size_t i = 0; i < assignment.value->size(); ++i) {
            const Variable* variable = variableAt(i);
            // Groups of another `case` may cut across these.
            const bool isAligned = variable && (variable == first || nodes != NodeFilter{});
            value.append(isAligned  ? valueOn(*variable, nodes)
                         : variable ? Traced::hole()
                                    : assignment.value->slice(i, 1));
            spend(variable ? value.size() + groups.size() : 1);
        }
        alternatives.push_back(assignment);
        alternatives.back().nodes = nodes;
        alternatives.back().value = std::move(value);
    }
    return alternatives;
}

bool Interpreter::isLong(const std::string& name) const {
    constexpr std::size_t shortestLong = 1024;
    const Variable* variable = m_state.find(name);
    return variable && variable->assignments.size() == 1 && !variable->isPerNode() && !isFabricName(name) &&
           variable->assignments.front().value && variable->assignments.front().value->size() >= shortestLong;
}

// A list that is built line by line would otherwise be copied whole for each.
void Interpreter::spliceOwnValue(Assignment& assignment) {
    const auto at = assignment.value ? assignment.value->find(ownValue) : std::nullopt;
    if (!at)
        return;
    Traced value = Traced::hole();
    if (isLong(assignment.name)) {
        const auto& old = m_state.variables[assignment.name];
        const bool isShared = old.use_count() > 1;
        Traced& kept = *std::const_pointer_cast<Variable>(old)->assignments.front().value;
        spend(kept.size() > largestValue || isShared ? kept.size() : kept.size() / (*at > 0 ? 16 : 256));
        value = isShared ? Traced(kept) : std::exchange(kept, {});
    }
    value.prepend(assignment.value->slice(0, *at));
    value.append(*assignment.value, *at + 1);
    assignment.value = std::move(value);
}

void Interpreter::assign(Assignment assignment, bool exported) {
    const std::string name = assignment.name;
    spliceOwnValue(assignment);
    if (assignment.value && isFabricName(name) && assignment.value->chars().find_first_of("= ") == std::string::npos)
        ledger().note(*assignment.value, Account::Inert, "it is part of the value of another variable");
    assignment.order = m_launches.nextOrder();
    // A variable that was inherited is exported already.
    const bool extendsInherited = assignment.value && assignment.value->find(inheritedValue(name));
    const Variable* old = m_state.find(name);
    m_launches.trails.noteAssigned(assignment,
                                   m_state.variables.contains(name) ? m_state.variables[name].get() : nullptr);
    auto variable = std::make_shared<Variable>();
    variable->exported = assignment.value && (exported || m_state.exportsAll || extendsInherited || name == "PATH" ||
                                              (old && old->exported));
    variable->assignments = perNode(std::move(assignment));
    m_state.variables[name] = std::move(variable);
}

void Interpreter::give(const std::string& name, Traced value, bool exported) {
    assign({.name = name, .value = std::move(value)}, exported);
    Variable& variable = m_state.change(name);
    variable.isGiven = exported || !variable.exported;
}

// A setting that is written into a variable is meant for a command, even if it is also printed.
void Interpreter::noteKept(const Field& value) {
    for (const Mention& mention : mentionsIn(value.chars()))
        if (const Place place = value.text.placeAt(mention.offset); mention.isAssigned && value.word.holds(place))
            ledger().note(place, Account::Lost, "it is kept in a variable that Weft could not follow to the ranks");
}

void Interpreter::assignWord(const Field& field, bool exported) {
    const std::size_t length = nameLength(field.chars());
    const std::string name = field.chars().substr(0, length);
    const std::string_view rest = std::string_view(field.chars()).substr(length);
    const bool appends = rest.starts_with("+=");
    if (field.elements || rest.starts_with('[')) {
        const Variable* old = m_state.find(name);
        const bool keepsOld = old && old->elements && (appends || !field.elements);
        const bool isOwn = keepsOld && m_state.variables[name].use_count() == 1 && old->elements.use_count() == 1;
        Fields elements = isOwn      ? std::exchange(*std::const_pointer_cast<Fields>(old->elements), {})
                          : keepsOld ? *old->elements
                                     : Fields{};
        const std::size_t paidFor = isOwn ? elements.size() : 0;
        for (const Field& element : field.elements ? Arguments(*field.elements) : Arguments())
            noteKept(element);
        const std::size_t close = rest.find("]=");
        if (field.elements) {
            elements.insert(elements.end(), field.elements->begin(), field.elements->end());
        } else if (const auto index = parseNumber<std::size_t>(rest.substr(1, close - 1));
                   index && *index <= elements.size()) {
            elements.resize(std::max(elements.size(), *index + 1));
            elements[*index] = field.from(length + close + 2);
        } else {
            elements = {{Traced::hole(field.place())}};
        }
        for (std::size_t i = paidFor; i < elements.size(); ++i)
            spend(elements[i].text.size() + 8);
        m_state.change(name) = {.elements = std::make_shared<Fields>(std::move(elements))};
        return;
    }
    Field plain = field;
    if (appends)
        plain.text = field.text.slice(0, length).append(field.text, length + 1);
    auto assignment = assignmentIn(plain);
    if (!assignment)
        return;
    noteKept({*assignment->value, field.word});
    if (appends)
        assignment->value =
            (isLong(name) ? Traced::hole({}, ownValue) : valueOf(name, field.place()).value_or(Traced()))
                .append(*assignment->value);
    assign(std::move(*assignment), exported);
}

std::optional<Traced> Interpreter::valueOf(const std::string& name, Place place) {
    const Variable* variable = m_state.find(name);
    if (variable && variable->elements)
        return variable->elements->empty() ? std::nullopt : std::optional(variable->elements->front().text);
    if (variable && !variable->assignments.empty()) {
        if (m_isFeeding)
            for (const Assignment& assignment : variable->assignments)
                m_launches.noteUse(assignment);
        if (!variable->isPerNode()) {
            spend(variable->assignments.back().value ? variable->assignments.back().value->size() : 0);
            return variable->assignments.back().value;
        }
        spend(variable->assignments.size());
        m_perNodeValues.push_back(m_state.variables[name]);
        return Traced::hole(place, firstPerNodeValue + static_cast<Symbol>(m_perNodeValues.size() - 1));
    }
    if (name == "HOSTNAME")
        return hostName(place);
    if (name == "SLURMD_NODENAME")
        return Traced::hole(place, nodeName);
    if (name == "PWD")
        return m_state.folder;
    if (name == "SLURM_SUBMIT_DIR" || name == "PBS_O_WORKDIR")
        return Traced::hole(place, jobFolder);
    if (name == "BASH_SOURCE")
        return m_state.script;
    if (name == "IFS")
        return Traced(" \t\n");
    if (name.starts_with("SLURM_JOB") && m_state.placement.scheduler == Scheduler::None)
        m_state.placement.inOtherBatchSystem = true;
    return Traced::hole(place, isSetAtRunTime(name) ? anything : inheritedValue(name));
}

Traced Interpreter::hostName(Place place) const {
    const Placement& placement = m_state.placement;
    const bool isOwn = placement.isIsolated() && placement.container->attachment != Attachment::Host;
    return Traced::hole(place, isOwn ? anything : nodeName);
}

void Interpreter::makeLocal(const std::string& name) {
    const auto call =
        std::find_if(m_frames.calls.rbegin(), m_frames.calls.rend(), [](const Call& c) { return c.function; });
    if (call == m_frames.calls.rend())
        return;
    const auto old = m_state.variables.find(name);
    if (call->shadowed.emplace(name, old == m_state.variables.end() ? nullptr : old->second).second) {
        Variable& local = m_state.change(name);
        local = {.assignments = {{.name = name}}, .exported = local.exported, .isGiven = true};
    }
}

Number Interpreter::calculate(const Traced& expression) {
    const NumberStore constants{[](const std::string&) { return Number(); }, [](const std::string&, Number) {}};
    const NumberStore store{[&](const std::string& name) {
                                return evaluateArithmetic(valueOf(name, {}).value_or(Traced()).chars(), constants);
                            },
                            [&](const std::string& name, Number value) {
                                const Place place = expression.extent();
                                assign({.name = name,
                                        .value = value ? Traced(std::to_string(*value), place) : Traced::hole(place),
                                        .namePlace = place,
                                        .valuePlace = place},
                                       false);
                            }};
    return evaluateArithmetic(replaceAll(expression.chars(), "\"", ""), store);
}

void Interpreter::noteUnread(const Field& script) {
    if (std::ranges::count(m_state.unreadScripts, script.place(), &Assignment::namePlace) > 0)
        return;
    const std::string path = script.text.known().value_or(withoutInnerArguments(m_sources.written(script.place())));
    m_state.unreadScripts.push_back(
        {.value = Traced(path), .namePlace = script.place(), .order = m_launches.nextOrder()});
}

} // namespace weft::jobfile
