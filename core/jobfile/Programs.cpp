#include "jobfile/Programs.h"

#include "jobfile/Handover.h"
#include "jobfile/Servers.h"

namespace weft::jobfile {
namespace {

// Never the job. Whether these succeed is what a script wants to know...
constexpr std::string_view askingTools =
    "grep egrep fgrep ls stat find diff cmp ping nc getent nslookup host dig pgrep ps type hash id whoami nproc lscpu "
    "lspci lsmod ip ifconfig ethtool ibstat ibstatus ibv_devinfo ibv_devices ibdev2netdev show_gids rdma nvidia-smi "
    "rocm-smi amd-smi fi_info ucx_info ompi_info ldd ldconfig mountpoint scontrol squeue sinfo sacct curl wget jq awk "
    "sed head tail cut tr sort uniq wc paste xargs bc expr date free df du printenv strings kubectl systemctl test";
// ...and these are taken to succeed.
constexpr std::string_view workingTools =
    "mkdir rmdir rm cp mv ln touch chmod chown tar unzip gzip rsync scp tee sleep wait kill pkill mktemp module ml "
    "spack pip pip3 conda mamba micromamba apt apt-get yum dnf git make cmake nvcc gcc sysctl modprobe mount service "
    "sshd ssh-keygen scancel sbcast logger true echo hostname cat gsutil gcloud aws wandb huggingface-cli enroot";
constexpr std::string_view shells = "bash sh dash zsh ksh ash";
constexpr std::string_view wrappers =
    "nohup time timeout numactl taskset stdbuf unbuffer nice ionice chrt setsid tini dumb-init gdb strace nsys ncu "
    "trtllm-llmapi-launch rocprof rocprofv3 compute-sanitizer hwloc-bind bindpcie prlimit nvidia_entrypoint.sh";
constexpr std::string_view environmentRunners = "uv poetry pixi pipenv conda mamba micromamba";

bool isAnyTool(std::string_view name) { return isOneOf(name, askingTools) || isOneOf(name, workingTools); }
bool isPython(std::string_view name) { return name.starts_with("python"); }
bool isCollectiveTest(std::string_view name) { return name.ends_with("_perf") || name.ends_with("_perf_mpi"); }
bool isShellScript(std::string_view name) {
    return isOneOf(name.substr(name.rfind('.') + 1), "sh bash sbatch slurm") && hasText(name, ".");
}

void startPython(Interpreter& shell, Arguments words) {
    std::size_t at = 1;
    while (at < words.size() && words[at].chars().starts_with('-') && !isOneOf(words[at].chars(), "-m -c -"))
        at += isOneOf(words[at].chars(), "-W -X") ? 2 : 1;
    const std::string module = at + 1 < words.size() && words[at].chars() == "-m" ? words[at + 1].chars() : "";
    if (isTorchrun(module)) {
        Fields torchrun(words.begin() + static_cast<std::ptrdiff_t>(at) + 1, words.end());
        noteInvocation(shell, torchrun);
        torchrun.front() = words.front();
        return startTorchrun(shell, torchrun);
    }
    if (at < words.size()) {
        shell.state().placement.ranks.command = module.empty() ? std::string(baseName(words[at].chars())) : module;
        const Program* known = noteInvocation(shell, words.subspan(module.empty() ? at : at + 1));
        if (known && known->size)
            return startServer(shell, *known, words);
    }
    const bool isChore = at >= words.size() || isOneOf(words[at].chars(), "-c -") || isOneOf(module, "pip venv");
    if (isChore) {
        shell.state().status = Status::Unknown;
        shell.launches().noteWriting(joined(words).append(shell.input().value_or(Traced())));
        shell.launches().trails.noteInherited(shell.state(), shell.nameOf(words.front()));
        noteHandedOver(shell, words);
    } else {
        noteArguments(shell, words);
        if (joinRay(shell, unknownProgram()))
            return noteProgram(shell, words.front(), Confidence::Certain);
    }
    if (!isChore || shell.state().placement.launch)
        noteProgram(shell, words.front(), isChore ? Confidence::Faint : Confidence::Program);
}

void startScript(Interpreter& shell, Arguments words) {
    if (const auto text = shell.readText(words.front().text))
        return shell.runInNewShell(*text, words.front(), std::make_shared<Fields>(words.begin() + 1, words.end()));
    shell.noteUnread(words.front());
    noteHandedOver(shell, words);
    noteProgram(shell, words.front(), Confidence::Program);
}

void startShell(Interpreter& shell, Arguments words) {
    const Options options(words.subspan(1), {.withValue = "o O rcfile init-file"});
    // The words after -c are the script, even if they are unknown.
    const auto flag = std::ranges::find_if(
        words, [](const Field& w) { return w.chars().starts_with('-') && w.chars().ends_with('c'); });
    const Arguments rest =
        options.isIncomplete() && flag != words.end() ? Arguments(flag + 1, words.end()) : options.rest;
    if (options.has("c") && !rest.empty()) {
        const Arguments arguments = rest.subspan(std::min<std::size_t>(2, rest.size()));
        return shell.runInNewShell(rest.front().text, rest.size() > 1 ? rest[1] : words.front(),
                                   std::make_shared<Fields>(arguments.begin(), arguments.end()));
    }
    if (!rest.empty() && !options.has("s"))
        return startScript(shell, rest);
    shell.runInNewShell(shell.input().value_or(Traced()), words.front(),
                        std::make_shared<Fields>(rest.begin(), rest.end()));
}

void startAfterAssignments(Interpreter& shell, Arguments words, Start start) {
    while (!words.empty() && exportAssignment(shell, words.front()))
        words = words.subspan(1);
    startProgram(shell, words, start);
}

void startEnv(Interpreter& shell, Arguments words, Start start) {
    const Options options(words.subspan(1), {.withValue = "u unset C chdir"});
    if (options.has("i ignore-environment"))
        loseOrDoubt(shell.state(), [](const auto&) { return true; }, false, "`env -i` empties the environment");
    for (const Field& name : options.all("u unset"))
        if (name.text.isKnown())
            shell.assign({.name = name.chars(), .namePlace = name.place()}, false);
    Arguments rest = options.rest;
    while (!rest.empty() && exportAssignment(shell, rest.front()))
        rest = rest.subspan(1);
    if (!rest.empty())
        return startProgram(shell, rest, start);
    if (start == Start::Directly)
        noteProgram(shell, words.front(), Confidence::Faint);
}

void startSudo(Interpreter& shell, Arguments words, Start start) {
    const Options options(words.subspan(1), {.withValue = "u user g group"});
    const std::string kept = replaceAll(options.text("preserve-env"), ",", " ");
    if (!options.has("E preserve-env") || !kept.empty())
        loseOrDoubt(
            shell.state(), [&](const auto& name) { return !isOneOf(name, kept); }, options.isIncomplete(),
            "sudo clears the environment unless it is given -E");
    startAfterAssignments(shell, options.rest, start);
}

void startRemotely(Interpreter& shell, Arguments words, Arguments remote) {
    const Fields command = spreadOverNodes(shell, Launcher::Other, words.front(), remote);
    loseOrDoubt(
        shell.state(), [](const auto&) { return true; }, false, "ssh starts its command in a fresh environment");
    shell.state().placement.limits = {};
    const std::size_t before = shell.launches().count();
    shell.runInNewShell(command.empty() ? shell.input().value_or(Traced()) : joined(command), words.front(),
                        std::make_shared<Fields>());
    if (shell.launches().count() == before)
        shell.state().status = Status::Unknown;
}

void startOverSsh(Interpreter& shell, Arguments words) {
    std::size_t at = 1;
    while (at < words.size() && words[at].chars().starts_with('-'))
        at += isOneOf(words[at].chars(), "-p -i -o -l -F -J -L -R") ? 2 : 1;
    if (at < words.size())
        startRemotely(shell, words, words.subspan(at + 1));
}

void startParallelShell(Interpreter& shell, Arguments words) {
    const Options options(words.subspan(1), {.withValue = "w x g X l f t u o O R h H p hostfile hosts host user"});
    if (!options.has("c copy rcopy"))
        startRemotely(shell, words, options.rest);
}

struct Starter {
    std::string_view names;
    void (*start)(Interpreter&, Arguments);
};

constexpr Starter starters[] = {
    {"srun", startSrun},
    {"sbatch salloc", startSbatch},
    {"mpirun mpiexec mpiexec.hydra mpirun.openmpi orterun prterun", startMpirun},
    {"docker podman nerdctl nvidia-docker", startDocker},
    {"apptainer singularity", startApptainer},
    {"torchrun", startTorchrun},
    {"deepspeed accelerate horovodrun", startFramework},
    {"ssh", startOverSsh},
    {"pdsh clush pssh parallel-ssh", startParallelShell},
    {shells, startShell},
};

const Starter* starterOf(std::string_view name) {
    const auto* found = std::ranges::find_if(starters, [&](const Starter& s) { return isOneOf(name, s.names); });
    return found == std::end(starters) ? nullptr : found;
}

// The options of wrappers are too many to list, so the command is the first word that Weft knows as one.
Arguments wrappedCommand(Arguments words, bool mustBeKnown) {
    auto found = std::ranges::find_if(words, [&](const Field& word) {
        const std::string_view name = baseName(word.chars());
        if (startsServer(Arguments(&word, words.data() + words.size())))
            return true;
        if (mustBeKnown)
            return isOneOf(name, "srun mpirun torchrun python python3") || isCollectiveTest(name);
        return !word.chars().starts_with('-') &&
               (starterOf(name) || isPython(name) || isCollectiveTest(name) || name == "env");
    });
    if (found == words.end() && !mustBeKnown)
        found =
            std::ranges::find_if(words, [](const Field& w) { return !hasText("-0123456789", w.chars().substr(0, 1)); });
    return {found, words.end()};
}

void noteStrayOptions(Interpreter& shell, Arguments words) {
    for (const Field& word : words) {
        auto assignment = assignmentIn(word);
        if (assignment && (isFabricName(assignment->name) || !shell.state().find(assignment->name)))
            shell.launches().noteStray(std::move(*assignment), Reach::NotExported, cutOff);
    }
}

// Only a shell takes NAME=VALUE in front of a command for an assignment, and only where it is written there.
void startAfterStrayAssignment(Interpreter& shell, Assignment assignment, Arguments rest, Start start) {
    shell.launches().noteStray(std::move(assignment), Reach::NotForwarded,
                               "there it is taken for the name of the program; put `env` in front of it");
    startProgram(shell, rest, start);
}

bool mayWriteItsArguments(std::string_view name, Arguments words) {
    const auto editsInPlace = [](const Field& word) { return startsWithAnyOf(word.chars(), "-i -Ei -ri --in-place"); };
    if (name == "sed")
        return std::ranges::any_of(words, editsInPlace);
    return !isAnyTool(name) || isOneOf(name, "tee cp mv ln scp rsync sbcast curl wget gsutil gcloud aws");
}

void startOther(Interpreter& shell, Arguments words, Start start) {
    const std::string_view name = baseName(words.front().chars());
    if (mayWriteItsArguments(name, words))
        shell.launches().noteWriting(joined(words));
    if (words.front().chars().starts_with('-'))
        return noteStrayOptions(shell, words);
    const bool isTool = isAnyTool(name);
    if (!isTool && start == Start::Directly && shell.state().placement.launcher != Launcher::None)
        noteArguments(shell, words);
    else
        noteHandedOver(shell, words);
    if (isOneOf(name, "xargs find make"))
        shell.launches().trails.noteInherited(shell.state(), std::string(name));
    const bool isPath = hasText(words.front().chars(), "/") || !words.front().text.isKnown();
    if (!isOneOf(name, workingTools) && (isTool || !isPath))
        shell.state().status = Status::Unknown;
    if (isTool && start == Start::FromScript)
        return;
    const bool isKnown = !isTool && programOf(*shell.state().placement.ranks.invocations.back());
    noteProgram(shell, words.front(),
                !isTool && (isPath || isKnown || start == Start::Directly) ? Confidence::Program : Confidence::Faint);
}

// Many tools are torchrun under another name, as `tune run` is, and give themselves away by its options.
Fields asTorchrun(Arguments words) {
    const auto first = std::ranges::find_if(words, [](const Field& word) { return word.chars().starts_with('-'); });
    const Options options(Arguments(first, words.end()), {.flags = "standalone"});
    if (first == words.begin() || first - words.begin() > 2 || !options.has("nnodes") ||
        !options.has("nproc-per-node") || std::ranges::any_of(words.begin(), first, [](const Field& word) {
            return hasText(word.chars(), "torchrun") || hasText(word.chars(), ".py");
        }))
        return {};
    Fields torchrun{words.front()};
    torchrun.insert(torchrun.end(), first, words.end());
    return torchrun;
}

void startSubmitter(Interpreter& shell, Arguments words, Start start) {
    noteHandedOver(shell, words);
    shell.launches().noteWriting(joined(words));
    shell.launches().trails.noteInherited(shell.state(), shell.nameOf(words.front()));
    shell.state().status = Status::Unknown;
    if (start == Start::Directly)
        noteProgram(shell, words.front(), Confidence::Faint);
}

} // namespace

bool isTorchrun(std::string_view program) {
    return isOneOf(program, "torchrun torch.distributed.run torch.distributed.launch");
}

bool startsRanks(std::string_view program) {
    const Starter* starter = starterOf(program);
    return isTorchrun(program) || (starter && (starter->start == startSrun || starter->start == startMpirun ||
                                               starter->start == startFramework));
}

void startProgram(Interpreter& shell, Arguments words, Start start) {
    if (words.empty())
        return;
    const auto level = shell.deeper();
    shell.spend(16 * words.size());
    shell.print(Traced::hole(words.front().place()));
    shell.state().status = Status::Likely;
    const std::string_view name = baseName(words.front().chars());
    if (auto assignment = assignmentIn(words.front()); assignment && isFabricVariable(assignment->name))
        return startAfterStrayAssignment(shell, std::move(*assignment), words.subspan(1), start);
    shell.launches().noteProgram(name);
    shell.state().placement.ranks.command = name;
    if (!isAnyTool(name)) {
        noteOptions(shell, words);
        if (name == "ray" && startRayJob(shell, words))
            return;
        if (const Program* known = noteInvocation(shell, words); known && known->size)
            return startServer(shell, *known, words);
    }
    if (noteSubmission(shell, words))
        return startSubmitter(shell, words, start);
    if (name == "env")
        return startEnv(shell, words, start);
    if (name == "sudo")
        return startSudo(shell, words, start);
    if (const Starter* starter = starterOf(name))
        return starter->start(shell, words);
    if (isPython(name))
        return startPython(shell, words);
    if (isCollectiveTest(name)) {
        const auto gpus = Options(words.subspan(1), {.flags = "h"}).number("g ngpus");
        Placement& placement = shell.state().placement;
        if (placement.launcher == Launcher::None && placement.scheduler == Scheduler::None)
            placement.nodeCount = 1;
        placement.ranks.gpusPerTask = gpus.value_or(1);
        if (gpus > placement.gpusPerNode.value_or(placement.launcher == Launcher::None ? 0 : 1))
            placement.gpusPerNode = gpus;
        noteArguments(shell, words);
        return noteProgram(shell, words.front(), Confidence::Certain);
    }
    if (isOneOf(name, wrappers) || (isOneOf(name, environmentRunners) && words.size() > 1 && words[1].chars() == "run"))
        return startProgram(shell, wrappedCommand(words.subspan(1), false), start);
    if (const Fields torchrun = asTorchrun(words); !torchrun.empty() && !isShellScript(name))
        return startTorchrun(shell, torchrun);
    // A script or an unknown word before a command is there to start it.
    const bool mayWrap = !isAnyTool(name) && !name.starts_with('-');
    const Arguments wrapped = mayWrap ? wrappedCommand(words.subspan(1), true) : Arguments();
    if (isShellScript(name) && (wrapped.empty() || shell.readText(words.front().text)))
        return startScript(shell, words);
    if (wrapped.empty())
        return startOther(shell, words, start);
    if (isShellScript(name))
        shell.noteUnread(words.front());
    noteHandedOver(shell, words.first(words.size() - wrapped.size()));
    startProgram(shell, wrapped, start);
}

Fields withEntrypoint(const Field& image, Fields arguments) {
    // An image of that name may have been rebuilt to take a whole command.
    const std::string_view first = arguments.empty() ? "" : baseName(arguments.front().chars());
    if (starterOf(first) || isPython(first) || isShellScript(first) || isAnyTool(first) || startsServer(arguments))
        return arguments;
    Fields words;
    for (const std::string& word : entrypointOf(image.chars()))
        words.push_back({Traced(word, image.place()), image.place()});
    std::ranges::move(arguments, std::back_inserter(words));
    return words;
}

void startInImage(Interpreter& shell, const Field& image, Fields command, Fields arguments) {
    if (command.empty())
        command = withEntrypoint(image, std::move(arguments));
    else
        std::ranges::move(arguments, std::back_inserter(command));
    // Options go to an entrypoint that Weft does not know.
    if (!command.empty() && command.front().chars().starts_with('-')) {
        command.insert(command.begin(), Field());
        noteInvocation(shell, command);
        command.clear();
    }
    shell.runProgram(command, Start::Directly);
}

void noteProgram(Interpreter& shell, const Field& program, Confidence confidence) {
    Placement& placement = shell.state().placement;
    if (confidence == Confidence::Program &&
        (placement.launcher == Launcher::Srun || placement.launcher == Launcher::Mpirun))
        confidence = Confidence::Launched;
    if (!placement.launch && confidence > Confidence::Faint)
        placement.launch = program.place();
    if (placement.container && placement.container->runtime != Runtime::Pod)
        shell.launches().noteWriting(Traced(join(placement.container->mounts, " "), program.place()));
    shell.spend(4 * shell.state().weight());
    shell.launches().record(shell.state(), confidence, shell.nameOf(program));
}

Fields spreadOverNodes(Interpreter& shell, Launcher launcher, const Field& program, Arguments words) {
    State& state = shell.state();
    if (state.placement.launcher == Launcher::None) {
        state.placement.launcher = launcher;
        state.placement.launch = program.place();
        state.placement.launchOrder = shell.launches().nextOrder();
    }
    if (launcher != Launcher::Other && std::ranges::count(words, ":", &Field::chars) > 0)
        shell.ledger().notePart(program.place(), Input::Fate::NotUnderstood, "the programs after `:`",
                                quote(shell.nameOf(program)) +
                                    " starts several, and only the first one's settings were read");
    // Whatever depended on the node's name was worked out on the first node only.
    state.changeEach([](const auto&, const Variable& v) { return v.isPerNode(); }, makeUnknown);
    const auto holdsName = [](const Assignment& a) { return a.value && a.value->find(nodeName); };
    state.changeEach([&](const auto&, const Variable& v) { return std::ranges::any_of(v.assignments, holdsName); },
                     [](Variable& variable) { variable.assignments.back().value->forget(nodeName, nodeName); });
    Fields command(words.begin(), words.end());
    for (Field& word : command) {
        shell.spend(word.text.size());
        word.text.forget(nodeName, nodeName);
        word.text.forget(firstPerNodeValue, firstInheritedValue - 1);
    }
    return command;
}

void noteTooFewNodes(Interpreter& shell, const Field& launcher, std::optional<int> given) {
    if (const auto wanted = shell.state().placement.nodeCount; given && wanted > given)
        shell.launches().noteIssue({SyntaxIssue::Kind::TooFewNodes, shell.nameOf(launcher),
                                    std::to_string(*wanted) + " nodes, and the job has " + std::to_string(*given),
                                    shell.sources().span(launcher.place())});
}

bool exportAssignment(Interpreter& shell, const Field& word) {
    auto assignment = assignmentIn(word);
    if (assignment)
        shell.assign(std::move(*assignment), true);
    return assignment.has_value();
}

void loseOrDoubt(State& state, const std::function<bool(const std::string&)>& isLost, bool inDoubt,
                 std::string_view why) {
    const auto wanted = [&](const std::string& name, const Variable&) { return isLost(name); };
    if (inDoubt)
        state.changeEach(wanted, makeUnknown);
    else
        state.lose(wanted, Reach::NotForwarded, why);
}

} // namespace weft::jobfile
