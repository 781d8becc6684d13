#include "jobfile/ShellState.h"

#include "jobfile/Mentions.h"

namespace weft::jobfile {
namespace {

constexpr std::size_t mostPossibleValues = 16;
constexpr std::size_t longestPossibleValue = 1024;

bool keepsInherited(const Assignment& assignment) {
    return assignment.name.ends_with("PATH") && assignment.value &&
           assignment.value->find(inheritedValue(assignment.name));
}

bool sameFields(const std::shared_ptr<const Fields>& a, const std::shared_ptr<const Fields>& b) {
    const auto same = [](const Field& x, const Field& y) { return x.text.sameAs(y.text); };
    return a == b || (a && b && std::ranges::equal(*a, *b, same));
}

bool sameValues(const Variable& a, const Variable& b) {
    const auto same = [](const Assignment& x, const Assignment& y) {
        return x.nodes == y.nodes && (x.value && y.value ? x.value->sameAs(*y.value) : !x.value && !y.value);
    };
    return a.exported == b.exported && a.reach == b.reach && sameFields(a.elements, b.elements) &&
           std::ranges::equal(a.assignments, b.assignments, same) && std::ranges::equal(a.possible, b.possible, same);
}

void addPossible(Variable& variable, const Assignment& assignment) {
    const auto isSame = [&](const Assignment& other) { return other.value->sameAs(*assignment.value); };
    if (assignment.value && assignment.value->isKnown() && assignment.value->size() <= longestPossibleValue &&
        variable.possible.size() < mostPossibleValues && isFabricName(assignment.name) &&
        std::ranges::none_of(variable.possible, isSame))
        variable.possible.emplace_back(assignment).nodes = {};
}

// The words that both lists start with. Of the rest, only which variables its options set is kept.
Fields commonStart(const Fields& a, const Fields& b) {
    const auto same = [](const Field& x, const Field& y) { return x.text.sameAs(y.text); };
    Fields common(a.begin(), std::ranges::mismatch(a, b, same).in1);
    const auto isOption = [](const Field& word) { return isOneOf(word.chars(), "-x -e --env"); };
    if (!common.empty() && isOption(common.back()))
        common.pop_back();
    const std::size_t shared = common.size();
    Names named;
    for (const Fields* words : {&a, &b}) {
        for (std::size_t i = shared + 1; i < words->size(); ++i) {
            const auto assignment = isOption((*words)[i - 1]) ? assignmentIn((*words)[i]) : std::nullopt;
            if (!assignment || contains(named, assignment->name))
                continue;
            named.push_back(assignment->name);
            common.push_back((*words)[i - 1]);
            common.push_back(
                {(*words)[i].text.slice(0, assignment->name.size() + 1).append(Traced::hole(assignment->valuePlace))});
        }
    }
    if (common.empty() || !common.back().text.is(anything))
        common.push_back({Traced::hole()});
    return common;
}

Fields wordsOf(const Variable& variable) {
    if (variable.elements)
        return *variable.elements;
    Fields words;
    if (variable.assignments.size() == 1 && variable.assignments.front().value)
        for (Traced& word : variable.assignments.front().value->split(' '))
            if (!word.empty())
                words.push_back({std::move(word)});
    return words;
}

std::shared_ptr<const Variable> eitherVariable(const std::shared_ptr<const Variable>& a, const Variable& b) {
    if (sameValues(*a, b))
        return a;
    auto either = std::make_shared<Variable>(a->reach == Reach::EveryRank ? *a : b);
    const Variable& other = a->reach == Reach::EveryRank ? b : *a;
    either->exported = a->exported || b.exported;
    either->isGiven = either->isGiven && (other.isGiven || other.assignments.empty());
    either->assignments.insert(either->assignments.end(), other.assignments.begin(), other.assignments.end());
    for (const Assignment& assignment : other.possible)
        addPossible(*either, assignment);
    makeUnknown(*either);
    // A list of options that one path has added to is still worth reading.
    const Fields words = commonStart(wordsOf(*a), wordsOf(b));
    if (a->elements || b.elements)
        either->elements = std::make_shared<Fields>(words);
    else if (words.size() > 1)
        either->assignments.front().value = joined(words);
    return either;
}

void mergeVariables(State& state, const State& other) {
    const Variable absent;
    for (auto& [name, variable] : state.variables) {
        const auto theirs = other.variables.find(name);
        if (theirs == other.variables.end())
            variable = eitherVariable(variable, absent);
        else if (theirs->second != variable)
            variable = eitherVariable(variable, *theirs->second);
    }
    for (const auto& [name, variable] : other.variables)
        if (!state.variables.contains(name))
            state.variables[name] = eitherVariable(variable, absent);
}

} // namespace

Traced joined(Arguments words) {
    Traced text;
    for (const Field& word : words)
        text.append(&word == words.data() ? "" : " ").append(word.text);
    return text;
}

std::optional<Assignment> assignmentIn(const Field& field) {
    const std::size_t length = nameLength(field.chars());
    if (length == 0 || field.chars()[length] != '=')
        return std::nullopt;
    Assignment assignment{.name = field.chars().substr(0, length),
                          .value = field.text.slice(length + 1),
                          .namePlace = field.text.extent(0, length)};
    const Place equals = field.text.placeAt(length);
    assignment.valuePlace = {equals.file, equals.end, equals.end};
    if (field.word.holds(equals)) {
        const Place quoted{field.word.file, field.lastQuoted.begin, field.lastQuoted.end};
        assignment.valuePlace.end = field.lastQuoted && quoted.holds(equals) ? quoted.end : field.word.end;
    }
    if (assignment.valuePlace.end == equals.end && assignment.value->extent())
        assignment.valuePlace = assignment.value->extent();
    return assignment;
}

bool Variable::isPerNode() const {
    return std::ranges::any_of(assignments, [](const Assignment& a) { return a.nodes != NodeFilter{}; });
}

std::optional<int> Ranks::gpusDriven(std::optional<int> nodes) const {
    if (!nodes || (!isCounted && !mostGpusPerNode))
        return std::nullopt;
    constexpr std::int64_t most = INT32_MAX;
    const std::int64_t all = std::min(tasks ? *tasks : std::int64_t{tasksPerNode.value_or(1)} * *nodes, most);
    return static_cast<int>(std::min({isCounted ? all * gpusPerTask : most,
                                      mostGpusPerNode ? std::int64_t{*mostGpusPerNode} * *nodes : most, most}));
}

bool Placement::isIsolated() const {
    return container && (container->runtime == Runtime::Docker || container->runtime == Runtime::Pod);
}

const Variable* State::find(std::string_view name) const {
    const auto found = variables.find(name);
    return found == variables.end() || found->second->reach != Reach::EveryRank ? nullptr : found->second.get();
}

std::optional<std::string> State::knownValue(std::string_view name) const {
    const Variable* variable = find(name);
    if (!variable || variable->assignments.empty() || variable->isPerNode() || !variable->assignments.back().value)
        return std::nullopt;
    return variable->assignments.back().value->known();
}

Variable& State::change(const std::string& name) {
    const Variable* old = find(name);
    const auto copy = old ? std::make_shared<Variable>(*old) : std::make_shared<Variable>();
    variables[name] = copy;
    return *copy;
}

std::size_t State::weight() const {
    return 4 * (variables.size() + functions.size() + unreadScripts.size()) + placement.nodes.size() +
           placement.excludedNodes.size() + output.size() + folder.size() + script.size();
}

void makeUnknown(Variable& variable) {
    if (variable.assignments.empty())
        return;
    for (const Assignment& assignment : variable.assignments)
        addPossible(variable, assignment);
    const bool isExtended = std::ranges::all_of(variable.assignments, keepsInherited);
    Assignment last = *std::ranges::max_element(variable.assignments, {}, &Assignment::order);
    last.nodes = {};
    last.value = Traced::hole(last.valuePlace);
    if (isExtended)
        last.value->append(":").append(Traced::hole({}, inheritedValue(last.name)));
    variable.assignments = {std::move(last)};
}

void mergeInto(State& state, State other) {
    if (!other.isReached)
        return;
    if (!state.isReached) {
        state = std::move(other);
        return;
    }
    mergeVariables(state, other);
    state.functions.merge(other.functions);
    if (!sameFields(state.arguments, other.arguments))
        state.arguments = nullptr;
    for (Assignment& script : other.unreadScripts)
        if (std::ranges::count(state.unreadScripts, script.namePlace, &Assignment::namePlace) == 0)
            state.unreadScripts.push_back(std::move(script));
    for (const auto limit : {&Limits::memlockKib, &Limits::stackKib, &Limits::openFiles})
        if (state.placement.limits.*limit != other.placement.limits.*limit)
            (state.placement.limits.*limit).reset();
    if (!state.folder.sameAs(other.folder))
        state.folder = Traced::hole();
    if (!state.output.sameAs(other.output))
        state.output = Traced::hole();
    if (state.status != other.status)
        state.status = Status::Unknown;
    state.exportsAll = state.exportsAll || other.exportsAll;
}

void mergeInto(std::optional<State>& state, State other) {
    if (state)
        mergeInto(*state, std::move(other));
    else if (other.isReached)
        state = std::move(other);
}

} // namespace weft::jobfile
