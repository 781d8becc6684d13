#include "jobfile/Expander.h"
#include "jobfile/Handover.h"
#include "jobfile/Programs.h"

#include <cmath>

namespace weft::jobfile {
namespace {

constexpr OptionSyntax dockerSyntax{
    .flags = "P d i q t detach disable-content-trust help init interactive no-healthcheck oom-kill-disable privileged "
             "publish-all quiet read-only replace rm sig-proxy tty"};
constexpr OptionSyntax apptainerSyntax{
    .withValue =
        "B H S W o add-caps app apply-cgroups bind cpus cwd dns drop-caps env env-file fusemount home hostname "
        "memory mount network network-args no-mount overlay pwd scratch security workdir"};

constexpr Symbol lastSymbol = UINT32_MAX;

// What the host's variables held is not what the image's hold.
void forgetHostValues(State& state, Fields& command) {
    state.changeEach([](const auto&, const Variable& v) { return !v.isGiven; },
                     [](Variable& variable) {
                         for (Assignment& assignment : variable.assignments)
                             if (assignment.value)
                                 assignment.value->forget(firstInheritedValue, lastSymbol);
                     });
    for (Field& word : command)
        word.text.forget(firstInheritedValue, lastSymbol);
    std::erase_if(state.variables, [](const auto& entry) { return entry.second->isUnset(); });
}

Container containerOf(Interpreter& shell, Runtime runtime, Place where, const Field* image) {
    Container container{.runtime = runtime, .where = shell.sources().span(where)};
    if (image && image->text.isKnown())
        container.images = {image->chars()};
    return container;
}

// "outside:inside:options", or one path for both.
void addMounts(Container& container, const Fields& lists, char separator) {
    for (const Field& list : lists) {
        for (const Traced& mount : list.text.split(separator)) {
            const auto paths = mount.split(':');
            if (const auto inside = paths[paths.size() > 1 ? 1 : 0].known(); inside && !inside->empty())
                container.mounts.push_back(*inside);
        }
    }
}

void addLongMounts(Container& container, const Fields& mounts) {
    for (const Field& mount : mounts)
        for (const Traced& item : mount.text.split(','))
            if (item.isKnown() && startsWithAnyOf(item.chars(), "target= dst= destination="))
                container.mounts.push_back(item.chars().substr(item.chars().find('=') + 1));
}

bool anyHolds(const Fields& values, std::string_view parts) {
    return std::ranges::any_of(values, [&](const Field& value) { return hasAnyOf(lower(value.chars()), parts); });
}

// False becomes unknown when the options that could have made it true are not all known.
std::optional<bool> settled(bool found, const Options& options, std::string_view deciding) {
    const Fields values = options.all(deciding);
    const bool inDoubt =
        options.isIncomplete() || std::ranges::any_of(values, [](const Field& f) { return !f.text.isKnown(); });
    return found || !inDoubt ? std::optional(found) : std::nullopt;
}

std::optional<std::int64_t> dockerUlimit(const Options& options, std::string_view key, std::int64_t unit) {
    std::optional<std::int64_t> soft;
    for (const Field& limit : options.all("ulimit")) {
        const auto number = parseNumber<std::int64_t>(split(split(limit.chars(), '=').back(), ':').front());
        if (limit.chars().starts_with(key) && (number || hasText(limit.chars(), "=unlimited")))
            soft = number >= 0 ? *number / unit : -1;
    }
    return soft;
}

void takeDockerUlimits(Placement& placement, const Options& options, bool isPrivileged) {
    placement.limits = {.memlockKib = dockerUlimit(options, "memlock=", 1024),
                        .stackKib = dockerUlimit(options, "stack=", 1024),
                        .openFiles = dockerUlimit(options, "nofile=", 1)};
    const bool isCapable = isPrivileged || anyHolds(options.all("cap-add"), "ipc_lock all");
    // Capabilities reach only root, and then lift any limit.
    const std::string user = options.text("u user");
    const bool isRoot = user.empty() || isOneOf(split(user, ':').front(), "0 root");
    if (placement.limits.memlockKib == -1) {
        placement.container->mayLockMemory = true;
    } else if (isCapable && isRoot) {
        placement.container->mayLockMemory = true;
        placement.limits.memlockKib.reset();
    } else if (!isCapable && !placement.limits.memlockKib) {
        placement.container->mayLockMemory = settled(false, options, "ulimit cap-add");
    }
}

void takeDockerShm(Container& container, const Options& options) {
    const std::string ipc = options.text("ipc");
    if (ipc == "host" || ipc.starts_with("container:") || contains(container.mounts, "/dev/shm")) {
        container.hasDefaultShm = false; // and --shm-size has no effect
    } else if (const auto kib = kibibytesIn(options.text("shm-size"), true); kib && options.text("shm-size") != "0") {
        container.hasDefaultShm = false;
        container.shmKib = kib;
    } else if (settled(false, options, "ipc shm-size").has_value()) {
        container.hasDefaultShm = true;
    }
}

void takeDockerLimits(Placement& placement, const Options& options) {
    Container& container = *placement.container;
    const bool isPrivileged = options.has("privileged") && options.text("privileged") != "false";
    takeDockerUlimits(placement, options, isPrivileged);
    Fields devices = options.all("device");
    const bool hasSomeVerbsFiles = anyHolds(devices, "uverbs");
    std::erase_if(devices, [](const Field& device) { return hasAnyOf(device.chars(), "uverbs rdma_cm umad issm"); });
    container.hasRdmaDevices = settled(isPrivileged || anyHolds(devices, "infiniband cxi rdma"), options, "device");
    // Which adapters single device files belong to differs from node to node.
    if (container.hasRdmaDevices == false && hasSomeVerbsFiles)
        container.hasRdmaDevices.reset();
    // The files are visible, but whether they open is up to the runtime's device rules.
    if (container.hasRdmaDevices == false &&
        (contains(container.mounts, "/dev/infiniband") || contains(container.mounts, "/dev")))
        container.hasRdmaDevices.reset();
    takeDockerShm(container, options);
    const bool mayBeHost = settled(options.text("net network") == "host", options, "net network").value_or(true);
    container.attachment = mayBeHost ? Attachment::Host : Attachment::Private;
}

// NAME=VALUE and NAME, from options and from files in which quotes are part of the value.
Fields variablesGiven(Interpreter& shell, const Options& options) {
    Fields items;
    for (const Field& path : options.all("env-file")) {
        const auto text = shell.readText(path.text);
        if (!text)
            shell.noteUnread(path);
        for (const Traced& line : text.value_or(Traced()).split('\n'))
            if (const std::size_t start = line.chars().find_first_not_of(" \t"); start != std::string::npos)
                items.push_back({line.slice(start)});
    }
    std::ranges::move(options.all("e env"), std::back_inserter(items));
    return items;
}

// Options takes an unknown word for more options, but one of them may be the image. If so, `options` end before it.
Fields imageAndCommand(const Sources& sources, Arguments words, const OptionSyntax& syntax, Options& options) {
    const auto isSurelyImage = [&](const Field* word) {
        std::string name = lower(sources.written(word->place()));
        std::erase_if(name, [](char c) { return c < 'a' || c > 'z'; });
        const auto endsIt = [&](std::string_view end) { return name.ends_with(end); };
        return std::ranges::any_of(splitWords("image img imagename imagetag imageuri sif"), endsIt) ||
               (options.has("entrypoint") && isOneOf(word[1].chars(), "-c -lc -ec -xc"));
    };
    const auto& unknown = options.unknownWords;
    const auto sure = std::ranges::find_if(unknown, isSurelyImage);
    const Field* image = sure != unknown.end() ? *sure : nullptr;
    if (!image && !unknown.empty() &&
        (options.rest.empty() ||
         (unknown.back() + 1 == options.rest.data() && !hasAnyOf(options.rest.front().chars(), ": .sif .sqsh"))))
        image = unknown.back();
    if (!image)
        return {options.rest.begin(), options.rest.end()};
    const auto count = static_cast<std::size_t>(image - words.data());
    options = Options(words.first(count + 1), syntax);
    return {words.begin() + static_cast<std::ptrdiff_t>(count), words.end()};
}

// A name that is known only at run time is taken for that of the newest.
const State* runningContainer(Interpreter& shell, const Traced& name) {
    const auto& all = shell.containers();
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const auto& one) { return one.first.sameAs(name); });
    if (found != all.rend())
        return &found->second;
    return all.empty() || name.isKnown() ? nullptr : &all.back().second;
}

// A command that joins it has the variables, devices and limits that it was made with.
void joinContainer(State& state, const State& running) {
    for (const auto& [name, variable] : running.variables)
        if (!state.find(name) && (variable->reach == Reach::EveryRank || !state.variables.contains(name)))
            state.variables[name] = variable;
    state.unreadScripts =
        running.unreadScripts.size() > state.unreadScripts.size() ? running.unreadScripts : state.unreadScripts;
    state.placement.container = running.placement.container;
    state.placement.limits = running.placement.limits;
    if (!state.placement.gpusPerNode)
        state.placement.gpusPerNode = running.placement.gpusPerNode;
}

// Nothing where it may have them all.
std::optional<int> gpusOfDocker(const Options& options) {
    const std::string gpus = options.text("gpus");
    if (hasText(gpus, "device="))
        return static_cast<int>(split(gpus, ',').size());
    const auto isGpu = [](const Field& device) { return hasAnyOf(device.chars(), "nvidia kfd amd.com"); };
    const bool hasSome = options.has("gpus runtime privileged") || std::ranges::any_of(options.all("device"), isGpu);
    return hasSome ? parseNumber(gpus) : 0;
}

void rememberContainer(Interpreter& shell, const Field* name) {
    auto& all = shell.containers();
    if (all.size() == mostLaunches)
        all.erase(all.begin());
    shell.spend(shell.state().weight());
    all.emplace_back(name ? name->text : Traced::hole(), shell.state());
}

// `apptainer instance` and `shell` hand their environment to containers that Weft does not see.
void noteOtherVerb(Interpreter& shell, Arguments words) {
    noteHandedOver(shell, words);
    if (std::ranges::any_of(words, [](const Field& word) { return isOneOf(word.chars(), "instance shell"); }))
        shell.launches().trails.noteInherited(shell.state(), shell.nameOf(words.front()));
}

void startInside(Interpreter& shell, const Field& runtime, Arguments command) {
    if (!command.empty() && !command.front().chars().starts_with('-'))
        return startProgram(shell, command, Start::Directly);
    // Options go to the image's entrypoint.
    for (const Field& word : command)
        shell.ledger().note(word.text, Account::Lost,
                            "it follows the image, so it is handed to the image's entrypoint");
    noteProgram(shell, runtime, Confidence::Program);
}

// Apptainer expands a value once more, inside the container.
void assignInApptainer(Interpreter& shell, Assignment assignment, bool evaluates) {
    if (assignment.value && evaluates) {
        assignment.value->forget(firstInheritedValue, lastSymbol);
        const auto word = parseExpandable(*assignment.value);
        assignment.value = word ? Expander(shell).text(*word) : Traced::hole();
    }
    shell.assign(std::move(assignment), true);
}

std::vector<Variable> takePrefixedVariables(State& state) {
    std::vector<Variable> taken;
    for (const std::string_view prefix : {"SINGULARITYENV_", "APPTAINERENV_"}) {
        std::erase_if(state.variables, [&](const auto& entry) {
            if (!entry.first.starts_with(prefix))
                return false;
            Variable variable = *entry.second;
            if (variable.isPerNode())
                makeUnknown(variable);
            for (Assignment& assignment : variable.assignments) {
                assignment.name.erase(0, prefix.size());
                assignment.namePlace.begin = std::min(
                    assignment.namePlace.begin + static_cast<std::uint32_t>(prefix.size()), assignment.namePlace.end);
            }
            if (!variable.assignments.empty() && nameLength(variable.assignments.back().name) > 0)
                taken.push_back(std::move(variable));
            return true;
        });
    }
    return taken;
}

} // namespace

std::optional<std::int64_t> kibibytesIn(std::string_view size, bool suffixIsBinary) {
    const auto number = leadingDecimal(size);
    const std::string unit = lower(size.substr(std::min(size.find_first_not_of("0123456789."), size.size())));
    const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
    if (!number || power == std::string_view::npos)
        return std::nullopt;
    if (!suffixIsBinary && size.ends_with('m')) // to Kubernetes, a thousandth of a byte
        return static_cast<std::int64_t>(std::min(*number, 1e18) / 1000 / 1024);
    const double kib = *number * std::pow(suffixIsBinary || hasText(unit, "i") ? 1024 : 1000, power) / 1024;
    return kib < 1e18 ? std::optional(static_cast<std::int64_t>(kib)) : std::nullopt;
}

void startDocker(Interpreter& shell, Arguments words) {
    const std::size_t verbAt = words.size() > 2 && words[1].chars() == "container" ? 2 : 1;
    if (verbAt >= words.size() || !isOneOf(words[verbAt].chars(), "run create exec")) {
        shell.state().status = Status::Unknown;
        return noteOtherVerb(shell, words);
    }
    const bool joinsRunning = words[verbAt].chars() == "exec";
    Options options(words.subspan(verbAt + 1), dockerSyntax);
    Fields command = imageAndCommand(shell.sources(), words.subspan(verbAt + 1), dockerSyntax, options);
    if (command.empty())
        return;
    State& state = shell.state();
    const Fields items = variablesGiven(shell, options);
    const auto isLost = [&](const std::string& name) { return std::ranges::count(items, name, &Field::chars) == 0; };
    const bool inDoubt = options.isIncomplete() ||
                         std::ranges::any_of(items, [](const Field& f) { return f.text.symbolAt(0).has_value(); });
    shell.spend(items.size() * state.variables.size());
    loseOrDoubt(state, isLost, inDoubt, "a container gets only the variables named with -e");
    noteNames(shell, items);
    const State* running = joinsRunning ? runningContainer(shell, command.front().text) : nullptr;
    if (running)
        joinContainer(state, *running);
    for (const Field& item : items)
        exportAssignment(shell, item);
    forgetHostValues(state, command);
    state.functions.clear();

    Place where = words.front().place();
    if (const Place verb = words[verbAt].place(); verb.file == where.file && verb.begin >= where.end)
        where.end = verb.end;
    if (!running)
        state.placement.container =
            containerOf(shell, Runtime::Docker, where, joinsRunning ? nullptr : &command.front());
    addMounts(*state.placement.container, options.all("v volume tmpfs"), '\n');
    addLongMounts(*state.placement.container, options.all("mount"));
    if (const auto gpus = options.number("gpus"))
        state.placement.gpusPerNode = gpus;
    if (!joinsRunning && !inDoubt && !hasText(words.front().chars(), "nvidia"))
        state.placement.ranks.mostGpusPerNode = gpusOfDocker(options);
    if (joinsRunning && !running) {
        // Its variables and limits were given when it was started.
        state.placement.limits = {};
        shell.noteUnread(command.front());
    } else if (!joinsRunning) {
        takeDockerLimits(state.placement, options);
        rememberContainer(shell, options.last("name"));
    }
    const Field* entrypoint = options.last("entrypoint");
    if (entrypoint && !entrypoint->text.empty())
        command.front() = *entrypoint;
    else if (entrypoint || joinsRunning)
        command.erase(command.begin());
    else
        command = withEntrypoint(command.front(), {command.begin() + 1, command.end()});
    startInside(shell, words.front(), command);
}

void startApptainer(Interpreter& shell, Arguments words) {
    const Options global(words.subspan(1), {});
    if (global.rest.empty() || !isOneOf(global.rest.front().chars(), "exec run"))
        return noteOtherVerb(shell, words);
    Options options(global.rest.subspan(1), apptainerSyntax);
    Fields command = imageAndCommand(shell.sources(), global.rest.subspan(1), apptainerSyntax, options);
    if (command.empty())
        return;
    State& state = shell.state();
    const std::vector<Variable> prefixed = takePrefixedVariables(state);
    loseOrDoubt(
        state, [](const auto& name) { return isOneOf(name, "PATH LD_LIBRARY_PATH"); }, false,
        "Apptainer does not pass on the host's search paths");
    if (options.has("e cleanenv C containall compat"))
        loseOrDoubt(
            state, [](const auto&) { return true; }, false,
            "with a clean environment, Apptainer passes on only APPTAINERENV_ variables and those of --env");
    forgetHostValues(state, command);

    const bool evaluates = !options.has("no-eval compat");
    for (const Variable& variable : prefixed) {
        const Assignment& assignment = variable.assignments.back();
        if (variable.reach == Reach::EveryRank)
            assignInApptainer(shell, assignment, evaluates);
        else if (!state.find(assignment.name))
            state.change(assignment.name) = variable;
    }
    for (const Field& path : options.all("env-file")) {
        const auto text = shell.readText(path.text);
        const Temporarily exportsAll(state.exportsAll, true);
        if (!text || !shell.evaluate(*text))
            shell.noteUnread(path);
    }
    for (const Field& list : options.all("env")) {
        // Only a word with several "=" is split at its commas.
        Fields items{list};
        if (std::ranges::count(list.chars(), '=') > 1 && hasText(list.chars(), ",")) {
            items.clear();
            std::ranges::transform(list.text.split(','), std::back_inserter(items),
                                   [](const Traced& t) { return Field{t}; });
        }
        for (const Field& item : items)
            if (const auto assignment = assignmentIn(item))
                assignInApptainer(shell, *assignment, evaluates);
    }
    Container container = containerOf(shell, Runtime::Apptainer, words.front().place(), &command.front());
    container.hasDefaultShm = false;
    if (!options.has("c contain C containall compat"))
        container.hasRdmaDevices = true;
    addMounts(container, options.all("B bind"), ',');
    addLongMounts(container, options.all("mount"));
    state.placement.container = std::move(container);
    startInside(shell, words.front(), Arguments(command).subspan(1));
}

void enterPyxis(Interpreter& shell, const Options& options, Fields& command) {
    State& state = shell.state();
    const Field* image = options.last("container-image");
    Container container = containerOf(shell, Runtime::Pyxis, image ? image->place() : state.placement.launch, image);
    container.hasDefaultShm = false;
    addMounts(container, options.all("container-mounts"), ',');
    state.placement.container = std::move(container);
    // The image's variables beat the host's, and images set their search paths.
    std::string kept;
    for (const Field& names : options.all("container-env")) {
        kept += replaceAll(names.chars(), ",", " ") + " ";
        const auto assignment = assignmentIn(names);
        if (assignment && !state.find(assignment->name)) {
            shell.assign(*assignment, true);
            loseOrDoubt(
                state, [&](const auto& name) { return name == assignment->name; }, false,
                "--container-env takes the names of exported variables, not values");
        }
    }
    std::erase_if(state.variables, [&](const auto& entry) {
        return isOneOf(entry.first, "PATH LD_LIBRARY_PATH") && !isOneOf(entry.first, kept);
    });
    forgetHostValues(state, command);
}

} // namespace weft::jobfile
