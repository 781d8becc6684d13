#include "jobfile/Programs.h"
#include "jobfile/Servers.h"

#include <re2/re2.h>

namespace weft::jobfile {
namespace {

constexpr std::string_view fromRayStart = "Ray's workers have the variables of `ray start`, which did not have it; ";

bool isCopiedToWorkers(const State& state, const RayHandover& handover, const std::string& name) {
    const auto isSet = [&](const std::string& sign) {
        return state.knownValue(sign.substr(0, sign.find('='))) == sign.substr(sign.find('=') + 1);
    };
    const auto lists = [&](const std::string& variable) {
        const std::string prefixes = replaceAll(state.knownValue(variable).value_or(""), ",", " ");
        return startsWithAnyOf(name, prefixes);
    };
    return std::ranges::any_of(handover.copies, [&](const auto& pattern) { return matchesPattern(name, pattern); }) ||
           std::ranges::any_of(handover.copiesAllWhen, isSet) || std::ranges::any_of(handover.moreIn, lists);
}

// The process stands for the workers from here on: it has their variables, container and nodes.
template <class IsCopied> void becomeWorker(State& state, const State& ray, IsCopied isCopied, const std::string& why) {
    const State driver = state;
    for (const auto& [name, variable] : ray.variables)
        if (variable->reach == Reach::EveryRank && !(driver.find(name) && isCopied(driver, name)))
            state.variables[name] = variable;
    state.lose([&](const std::string& name,
                   const Variable&) { return isFabricName(name) && !ray.find(name) && !isCopied(driver, name); },
               Reach::NotForwarded, std::string(fromRayStart) + why);
    state.placement = ray.placement;
    state.placement.runsOnRay = true;
    state.placement.launch = driver.placement.launch;
    state.placement.ranks.command = driver.placement.ranks.command;
    auto& invocations = state.placement.ranks.invocations;
    invocations.insert(invocations.end(), driver.placement.ranks.invocations.begin(),
                       driver.placement.ranks.invocations.end());
}

// A JSON parser would lose where each value was written, and stop at one that is known only at run time.
std::vector<Assignment> variablesOfRuntime(const Traced& json) {
    static const RE2 section(R"re("env_vars"\s*:\s*\{)re", RE2::Latin1);
    static const RE2 entry(R"re([\s,]*"(\w+)"\s*:\s*"([^"]*)")re", RE2::Latin1);
    std::vector<Assignment> assignments;
    re2::StringPiece rest(json.chars());
    re2::StringPiece name;
    re2::StringPiece value;
    const auto part = [&](re2::StringPiece piece) {
        return json.slice(static_cast<std::size_t>(piece.data() - json.chars().data()), piece.size());
    };
    if (RE2::FindAndConsume(&rest, section))
        while (RE2::Consume(&rest, entry, &name, &value))
            assignments.push_back({part(name).chars(), part(value), part(name).extent(), part(value).extent()});
    return assignments;
}

} // namespace

bool joinRay(Interpreter& shell, const Program& program) {
    const auto ray = shell.launches().ray;
    if (!ray)
        return false;
    const auto isCopied = [&](const State& driver, const std::string& name) {
        return program.ray && isCopiedToWorkers(driver, *program.ray, name) &&
               !(ray->find(name) && contains(program.ray->neverReplaces, name));
    };
    becomeWorker(shell.state(), *ray, isCopied,
                 program.ray ? program.ray->otherwise : "a program may pass it on in its `runtime_env`");
    return true;
}

bool startRayJob(Interpreter& shell, Arguments words) {
    if (words.size() < 3 || words[1].chars() != "job" || words[2].chars() != "submit")
        return false;
    const auto dashes = std::ranges::find(words, "--", &Field::chars);
    const Options options(Arguments(words.begin() + 3, dashes), {.flags = "no-wait v verbose"});
    const Field* json = options.last("runtime-env-json");
    const std::vector<Assignment> given = json ? variablesOfRuntime(json->text) : std::vector<Assignment>();
    const auto ray = shell.launches().ray;
    if (!ray && given.empty())
        return false;
    State& state = shell.state();
    const auto isGiven = [&](const State&, const std::string& name) {
        return std::ranges::count(given, name, &Assignment::name) > 0;
    };
    if (ray) {
        becomeWorker(state, *ray, isGiven, "`ray job submit` passes on only its runtime environment");
    } else {
        loseOrDoubt(
            state, [&](const auto& name) { return !isGiven(state, name); }, false,
            "`ray job submit` passes on only its runtime environment");
        shell.noteUnread({Traced("the Ray cluster's own environment"), words.front().place()});
    }
    for (const Assignment& assignment : given)
        shell.assign(assignment, true);
    if (const Field* file = json && given.empty() && !json->text.isKnown() ? json : options.last("runtime-env"))
        shell.noteUnread(*file);
    if (const Arguments command = dashes == words.end() ? options.rest : Arguments(dashes + 1, words.end());
        !command.empty())
        noteInvocation(shell, command);
    noteProgram(shell, words.front(), Confidence::Certain);
    return true;
}

} // namespace weft::jobfile
