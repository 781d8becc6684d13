// The Interpreter's conditions and loops.
#include "jobfile/Expander.h"
#include "jobfile/Handover.h"

namespace weft::jobfile {
namespace {

constexpr std::size_t mostTurnsOfSearch = 4;

bool hasWildcard(std::string_view pattern) { return pattern.find_first_of("*?[\\") != std::string_view::npos; }

// `[ -z "$X" ]` and then X=value is the long form of ${X:-value}.
void adoptDefault(State& skipped, const State& taken, std::optional<Symbol> testedEmpty) {
    if (!testedEmpty || !taken.isReached)
        return;
    for (const auto& [name, variable] : taken.variables)
        if (inheritedValue(name) == testedEmpty && !name.ends_with("PATH"))
            skipped.variables[name] = variable;
}

// Hands out the nodes that each arm of a `case` is the first to match.
class ArmFilters {
public:
    std::optional<NodeFilter> next(const Names& patterns) {
        NodeFilter filter;
        if (m_isExhausted)
            return std::nullopt;
        if (std::ranges::any_of(patterns, hasWildcard)) {
            m_isExhausted = contains(patterns, "*");
            filter = {m_isExhausted ? Names{} : patterns, m_earlier};
        } else {
            std::ranges::copy_if(patterns, std::back_inserter(filter.only), [&](const std::string& name) {
                return !m_names.contains(name) && m_wildcards.admits(name);
            });
            if (filter.only.empty())
                return std::nullopt;
        }
        for (const std::string& pattern : patterns) {
            m_earlier.push_back(pattern);
            if (hasWildcard(pattern))
                m_wildcards.except.push_back(pattern);
            else
                m_names.insert(pattern);
        }
        return filter;
    }

private:
    Names m_earlier;
    std::set<std::string> m_names;
    NodeFilter m_wildcards;
    bool m_isExhausted = false;
};

// Adds what one arm changed to `variables`, as holding on that arm's nodes.
void addArmChanges(std::map<std::string, Variable>& variables, const State& before, const State& after,
                   const NodeFilter& nodes) {
    for (const auto& [name, changed] : after.variables) {
        const Variable* old = before.find(name);
        if (changed.get() == old || changed->reach != Reach::EveryRank)
            continue;
        Variable& variable =
            variables.try_emplace(name, old ? *old : Variable{.isGiven = changed->isGiven}).first->second;
        variable.exported = variable.exported || changed->exported;
        if (changed->elements)
            variable.elements = std::make_shared<Fields>(Fields{{Traced::hole()}});
        Variable own = *changed;
        if (own.isPerNode())
            makeUnknown(own);
        for (Assignment& assignment : own.assignments) {
            assignment.nodes = nodes;
            variable.assignments.push_back(std::move(assignment));
        }
    }
}

} // namespace

void Interpreter::runBranch(const Command& body) {
    const Temporarily branches(m_branches, m_branches + 1);
    run(body);
}

void Interpreter::runChain(const Command& command) {
    std::optional<State> succeeded;
    std::optional<State> failed;
    const auto lastAlternative = std::find_if(command.children.rbegin(), command.children.rend(),
                                              [](const Command& c) { return c.afterFailure; });
    bool isOnlyLikely = false;
    for (const Command& child : command.children) {
        if (&child == &command.children.front()) {
            run(child);
        } else if (std::optional<State>& path = child.afterFailure ? failed : succeeded) {
            const auto testedEmpty = m_testedEmpty;
            m_state = *std::exchange(path, std::nullopt);
            runBranch(child);
            if (failed && !child.afterFailure)
                adoptDefault(*failed, m_state, testedEmpty);
        } else {
            continue;
        }
        const bool failureIsHandled = lastAlternative != command.children.rend() && &*lastAlternative > &child;
        const Status status = m_state.status;
        isOnlyLikely = isOnlyLikely || status == Status::Likely;
        if (status == Status::Failure || status == Status::Unknown || (status == Status::Likely && failureIsHandled)) {
            m_state.status = Status::Failure;
            mergeInto(failed, fork());
        }
        if (status != Status::Failure) {
            m_state.status = Status::Success;
            mergeInto(succeeded, fork());
        }
    }
    m_state.isReached = false;
    for (std::optional<State>* path : {&succeeded, &failed})
        if (*path)
            mergeInto(m_state, std::move(**path));
    if (isOnlyLikely && m_state.status == Status::Success)
        m_state.status = Status::Likely;
    m_testedEmpty.reset();
}

void Interpreter::runIf(const Command& command) {
    std::optional<State> taken;
    std::size_t next = 0;
    for (; next + 1 < command.children.size() && m_state.isReached; next += 2) {
        run(command.children[next]);
        const Status status = std::exchange(m_state.status, Status::Success);
        if (status == Status::Failure)
            continue;
        const auto testedEmpty = m_testedEmpty;
        State skipped = fork();
        skipped.isReached = skipped.isReached && status != Status::Success;
        runBranch(command.children[next + 1]);
        adoptDefault(skipped, m_state, testedEmpty);
        mergeInto(taken, std::exchange(m_state, std::move(skipped)));
    }
    if (next + 1 == command.children.size())
        runBranch(command.children.back());
    if (taken)
        mergeInto(m_state, std::move(*taken));
}

void Interpreter::runCase(const Command& command) {
    const Traced subject = Expander(*this).text(command.words.front());
    if (subject.is(nodeName) && runCaseOnNode(command))
        return;
    m_state.status = Status::Success;
    std::optional<State> taken;
    bool fellThrough = false;
    for (const Command& arm : command.children) {
        bool matches = false;
        bool mayMatch = fellThrough;
        for (const Word& word : arm.words) {
            const auto pattern = Expander(*this).pattern(word);
            if (pattern == "*" || (pattern && subject.isKnown() && matchesPattern(subject.chars(), *pattern)))
                matches = true;
            mayMatch = mayMatch || !pattern || !subject.isKnown();
        }
        if (!matches && !mayMatch)
            continue;
        State skipped = fork();
        runBranch(arm);
        fellThrough = arm.fallsThrough;
        if (fellThrough && !matches)
            mergeInto(m_state, std::move(skipped));
        else if (matches && !fellThrough)
            break;
        else if (!matches)
            mergeInto(taken, std::exchange(m_state, std::move(skipped)));
    }
    if (taken)
        mergeInto(m_state, std::move(*taken));
}

bool Interpreter::runCaseOnNode(const Command& command) {
    std::vector<Names> patterns;
    for (const Command& arm : command.children) {
        patterns.emplace_back();
        for (const Word& word : arm.words) {
            const auto pattern = Expander(*this).pattern(word);
            if (!pattern || arm.fallsThrough)
                return false;
            patterns.back().push_back(*pattern);
        }
    }
    State before = fork();
    ArmFilters filters;
    std::map<std::string, Variable> changed;
    std::vector<Assignment> scripts;
    for (std::size_t i = 0; i < patterns.size(); ++i) {
        const auto nodes = filters.next(patterns[i]);
        if (!nodes)
            continue;
        spend(before.weight() + 8 * nodes->except.size());
        m_state = before;
        if (std::ranges::none_of(nodes->only, hasWildcard))
            m_state.placement.nodes = nodes->only;
        m_frames.calls.emplace_back();
        runBranch(command.children[i]);
        auto returned = std::move(m_frames.calls.back().returned);
        m_frames.calls.pop_back();
        // An arm that returns failure refuses its nodes, as one that exits does.
        if (returned && returned->status != Status::Failure)
            mergeInto(m_frames.calls.back().returned, std::move(*returned));
        if (!m_state.isReached)
            continue;
        addArmChanges(changed, before, m_state, *nodes);
        for (std::size_t s = before.unreadScripts.size(); s < m_state.unreadScripts.size(); ++s)
            scripts.emplace_back(m_state.unreadScripts[s]).nodes = *nodes;
        if (!m_state.output.sameAs(before.output))
            before.output = Traced::hole();
    }
    m_state = std::move(before);
    m_state.status = Status::Likely;
    for (auto& [name, variable] : changed)
        m_state.change(name) = std::move(variable);
    m_state.unreadScripts.insert(m_state.unreadScripts.end(), scripts.begin(), scripts.end());
    return true;
}

void Interpreter::runTurn(const Command& body) {
    run(body);
    if (auto continued = std::exchange(m_frames.loops.back().continued, std::nullopt))
        mergeInto(m_state, std::move(*continued));
}

// A second turn shows which values depend on how many there were.
void Interpreter::runUnknownTurns(const std::function<void()>& turn) {
    const Temporarily branches(m_branches, m_branches + 1);
    for (const bool isRepeat : {false, true}) {
        if (isRepeat && !mayUnroll())
            return;
        const Temporarily paused(m_launches.isPaused, m_launches.isPaused || isRepeat);
        State skipped = fork();
        turn();
        mergeInto(m_state, std::move(skipped));
    }
}

void Interpreter::finishLoop() {
    Loop loop = std::move(m_frames.loops.back());
    m_frames.loops.pop_back();
    if (loop.broken)
        mergeInto(m_state, std::move(*loop.broken));
    m_state.status = Status::Likely;
}

void Interpreter::runFor(const Command& command) {
    const Fields items = Expander(*this).list(command.words);
    noteNames(*this, items);
    const auto turn = [&](const Field& item) {
        assign({.name = command.name, .value = item.text, .namePlace = command.place, .valuePlace = item.place()},
               false);
        if (!m_state.find(command.name)->exported && !isFabricName(command.name))
            m_state.change(command.name).isGiven = true;
        runTurn(command.children.front());
    };
    const bool isKnown = std::ranges::all_of(items, [](const Field& item) { return item.text.isKnown(); });
    m_frames.loops.emplace_back();
    std::size_t done = 0;
    // A search that may have ended already, such as through 256 GIDs, has an unknown result however far it goes.
    const auto mostTurns = [&] { return m_frames.loops.back().broken ? mostTurnsOfSearch : mostLoopTurns; };
    for (; isKnown && done < std::min(items.size(), mostTurns()) && mayUnroll() && m_state.isReached; ++done)
        turn(items[done]);
    if (done < items.size() && m_state.isReached)
        runUnknownTurns([&] { turn({Traced::hole(command.place)}); });
    finishLoop();
}

void Interpreter::runWhile(const std::function<void()>& test, const Command& body, const std::function<void()>& step) {
    const auto turn = [&] {
        runTurn(body);
        if (m_state.isReached)
            step();
        if (m_state.isReached)
            test();
    };
    m_frames.loops.emplace_back();
    test();
    // Once a turn may have left the loop, the number of turns is unknown.
    for (std::size_t done = 0; m_state.isReached && m_state.status == Status::Success && done < mostLoopTurns &&
                               mayUnroll() && !m_frames.loops.back().broken;
         ++done)
        turn();
    if (m_state.isReached && m_state.status != Status::Failure)
        runUnknownTurns(turn);
    finishLoop();
}

} // namespace weft::jobfile
