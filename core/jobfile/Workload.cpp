#include "jobfile/Workload.h"

#include "catalog/Programs.h"
#include "jobfile/Pod.h"
#include "jobfile/Programs.h"
#include "jobfile/Servers.h"

#include <fmt/format.h>

namespace weft::jobfile {
namespace {

using Pods = std::vector<Pod>;

std::optional<int> podCount(const Pods& pods) {
    int total = 0;
    for (const Pod& pod : pods) {
        if (!pod.role().count)
            return std::nullopt;
        total += *pod.role().count;
    }
    return total > 0 ? std::optional(total) : std::nullopt;
}

std::string commandTextOf(const Pod& pod) {
    std::string text;
    for (const Yaml list : {pod.container()["command"], pod.container()["args"]})
        for (const Yaml word : list.items())
            text += " " + word.text();
    return text;
}

// "prefill" or "decode", for a server that does only that.
std::string_view stageOf(const Pod& pod) {
    const std::string name = lower(pod.role().name);
    const std::string command = replaceAll(commandTextOf(pod), "=", " ");
    if (hasText(name, "prefill") || hasText(command, "-mode prefill") || hasText(command, "kv_producer"))
        return "prefill";
    return hasText(name, "decode") || hasText(command, "-mode decode") || hasText(command, "kv_consumer") ? "decode"
                                                                                                          : "";
}

bool launchesOthers(const Pod& pod) {
    return lower(pod.role().name) == "launcher" || (!pod.usesGpus() && hasAnyOf(commandTextOf(pod), "mpirun mpiexec"));
}

// Ray's own ports answer before its workers have come.
bool hasProbeOfServer(const Pod& pod) {
    return std::ranges::any_of(std::array{"readinessProbe", "startupProbe"}, [&](const char* name) {
        const Yaml probe = pod.container()[name];
        const Yaml port = probe["httpGet"] ? probe["httpGet"]["port"] : probe["tcpSocket"]["port"];
        return port && !isOneOf(port.text(), "6379 8265 52365 gcs dashboard");
    });
}

void addFlags(Job& job, Yaml flags) {
    for (const auto& [name, value] : flags.entries()) {
        if (job.invocations.empty() || job.option(name.text()))
            continue;
        std::vector<Argument>& arguments = job.invocations.back().arguments;
        arguments.push_back({.text = "--" + name.text(), .where = job.launch});
        arguments.push_back({.text = value.text(), .where = job.launch});
    }
}

// Puts first what joins the Pods, unless the job starts that itself.
void addStart(Job& job, Yaml words) {
    if (words.items().empty() ||
        std::ranges::count(job.invocations, words.items().front().text(), &Invocation::program) > 0)
        return;
    Invocation start{words.items().front().text()};
    for (const Yaml word : std::span(words.items()).subspan(1))
        start.arguments.push_back({.text = word.text(), .where = job.launch});
    job.invocations.insert(job.invocations.begin(), std::move(start));
}

// What decides a verdict, without where it was written.
auto substanceOf(const Job& job) {
    std::vector<std::tuple<std::string, Operation, std::optional<std::string>, Reach, Names>> settings;
    for (const Setting& s : job.settings)
        if (isFabricName(s.name) || s.name == "LD_LIBRARY_PATH")
            settings.emplace_back(s.name, s.operation, s.value, s.reach, s.nodes.only);
    std::ranges::sort(settings);
    Container container = job.container.value_or(Container());
    return std::tuple(settings, container.attachment, container.hasRdmaDevices, container.mayLockMemory,
                      container.hasDefaultShm, container.shmKib, container.hasImexChannel, job.syntaxIssues.size());
}

// As vLLM does from the Pod where it is started, to Pods that only join its Ray cluster.
bool isCopiedByRay(const Job& from, const Job& to, const std::string& name) {
    const auto copiesIt = [&](const Invocation& invocation) {
        const Program* program = programOf(invocation);
        return program && program->ray && std::ranges::any_of(program->ray->copies, [&](const auto& pattern) {
                   return matchesPattern(name, pattern);
               });
    };
    return std::ranges::any_of(from.invocations, copiesIt) && std::ranges::any_of(to.invocations, holdsCluster);
}

void addMissingSettings(Job& job, const Job& other, const std::string& otherRole) {
    for (Setting setting : other.settings) {
        if (setting.reach != Reach::EveryRank || setting.operation == Operation::Unset || !isFabricName(setting.name) ||
            job.setting(setting.name))
            continue;
        if (!isCopiedByRay(other, job, setting.name)) {
            setting.reach = Reach::NotForwarded;
            setting.whyNotReached =
                fmt::format("the Pods of {} have it, but not those of every template", quote(otherRole));
        }
        job.settings.push_back(std::move(setting));
    }
}

class WorkloadReader {
public:
    WorkloadReader(Sources& sources, const Objects& objects, const Objects::Object& object)
        : m_sources(sources), m_objects(objects), m_object(object), m_file(object.extent.file) {
        objects.takeFound();
    }

    Workload read(const Shape& shape, bool isAlone) && {
        m_shape = &shape;
        m_isOneOfSeveral = shape.hasPeers && !isAlone;
        for (const Yaml used : shape.used)
            m_objects.find(used["kind"].text(), used["metadata"]["name"].text());
        std::vector<Pods> podsOfGroups;
        for (const Group& group : shape.groups) {
            Pods& pods = podsOfGroups.emplace_back();
            for (const Role& role : group.roles)
                m_workload.usesGpus |= pods.emplace_back(role, m_objects).usesGpus();
        }
        for (std::size_t i = 0; i < shape.groups.size(); ++i)
            readGroup(shape.groups[i], std::move(podsOfGroups[i]));
        m_workload.showsItsPurpose |= shape.isAgent;
        m_workload.usesGpus |= !shape.unread.empty(); // what was not given may ask for them
        entitle(m_workload.jobs);
        return std::move(m_workload);
    }

    std::vector<Job> configMapJob() {
        Interpreter shell(m_sources, m_file);
        assignConfigMap(shell, m_object.yaml, "", m_syntaxIssues);
        std::vector<Job> jobs = finished(shell, ncclConfIn(m_object.yaml["data"]["nccl.conf"], m_sources));
        for (const auto& [key, script] : m_object.yaml["data"].entries()) {
            if (!key.text().ends_with(".sh") || jobs.size() > mostLaunches)
                continue;
            Interpreter own(m_sources, m_file);
            own.state().folder = Traced::hole();
            own.runInNewShell(script.traced(), {key.traced()}, nullptr);
            for (Job& job : finished(own, {}))
                jobs.emplace_back(std::move(job)).name = " (" + key.text() + ")";
        }
        entitle(jobs);
        return jobs;
    }

private:
    void entitle(std::vector<Job>& jobs) const {
        std::set<Place> extents = m_objects.takeFound();
        extents.insert(m_object.extent);
        for (Job& job : jobs) {
            job.name.insert(0, m_object.title());
            if (!job.run.empty())
                job.run = fmt::format("{} {}", m_object.extent.begin, job.run);
            for (const Place extent : extents)
                job.objects.push_back(m_sources.span(extent));
        }
    }

    void readGroup(const Group& group, Pods pods) {
        m_group = &group;
        const Pod first = pods.front();
        std::optional<Pod> launcher;
        if (const auto found = std::ranges::find_if(pods, launchesOthers); found != pods.end() && pods.size() > 1) {
            launcher = *found;
            pods.erase(found);
        }
        // Beside Pods with GPUs, one without holds no ranks. The ledger lists any setting that only it has.
        if (m_workload.usesGpus)
            std::erase_if(pods, std::not_fn(&Pod::usesGpus));
        if (pods.empty())
            return;
        const std::string name = m_shape->groups.size() > 1 ? group.name : "";
        m_nodeCount = m_isOneOfSeveral ? std::nullopt : podCount(pods);
        if (launcher)
            return keep(mpiJobs(*launcher, pods.back()), name, first);
        // A template of which no Pod runs as yet is judged by itself, and so is each stage of a server.
        const auto isStaged = [&](std::string_view stage) { return std::ranges::count(pods, stage, stageOf) > 0; };
        const bool hasStages = isStaged("prefill") && isStaged("decode");
        std::map<std::string, Pods> parts;
        for (const Pod& pod : pods) {
            const bool isIdle = pod.role().count == 0 && pods.size() > 1;
            parts[isIdle ? pod.role().name : std::string(hasStages ? stageOf(pod) : "")].push_back(pod);
        }
        const std::optional<int> inAll = m_nodeCount;
        for (const auto& [part, own] : parts) {
            m_nodeCount = hasStages ? podCount(own) : inAll;
            keep(jobsOfPods(own), name + (name.empty() || part.empty() ? "" : "/") + part, first);
        }
    }

    // Jobs whose names differ only within brackets are the templates of one workload.
    void keep(std::vector<Job> jobs, const std::string& name, const Pod& first) {
        if (m_group->waitsForFirst && hasProbeOfServer(first) && !jobs.empty())
            jobs.front().syntaxIssues.push_back(
                {.kind = SyntaxIssue::Kind::WorkersHeldBack, .where = m_sources.span(m_group->waitsForFirst.place())});
        const std::optional<Job> driver = m_group->driver ? std::optional(driverOn(first)) : std::nullopt;
        for (Job& job : jobs) {
            job.name = (name.empty() ? "" : "/" + name) + (job.name.empty() ? "" : " (" + job.name + ")");
            if (!job.run.empty())
                job.run = name + " " + job.run;
            if (driver)
                takeProgram(job, *driver);
            addStart(job, m_group->starts);
            if (!m_shape->isKnown)
                job.inputs.push_back({Input::Fate::NotGiven, m_sources.span(m_object.place()),
                                      "the operator of " + m_object.title(),
                                      "Weft does not know how a " + printable(m_object.kind()) +
                                          " joins its Pods, or what its operator adds; each was judged as written"});
            m_workload.jobs.push_back(std::move(job));
        }
    }

    // What it sets is for its own process, so only its program counts.
    Job driverOn(const Pod& pod) {
        Interpreter shell(m_sources, m_file);
        std::vector<SyntaxIssue> ignored;
        pod.place(shell.state().placement, m_sources);
        pod.prepare(shell, true, ignored);
        shell.runInNewShell(m_group->driver.traced(), {Traced("entrypoint"), m_group->driver.place()}, nullptr);
        return shell.jobs(JobFormat::Kubernetes).back();
    }

    static void takeProgram(Job& job, const Job& driver) {
        job.command = driver.command;
        job.invocations.insert(job.invocations.end(), driver.invocations.begin(), driver.invocations.end());
        job.programs.insert(job.programs.end(), driver.programs.begin(), driver.programs.end());
        job.inputs.insert(job.inputs.end(), driver.inputs.begin(), driver.inputs.end());
    }

    // No other object adds Pods to the group's.
    bool isWholeRun() const {
        return m_nodeCount > 1 && m_shape->isKnown && !m_group->mayBeCopies && !m_group->isOpen && !m_group->isPartial;
    }

    void enter(Interpreter& shell, const Pod& pod) {
        std::vector<Yaml>& read = m_workload.containers;
        read.push_back(pod.container());
        read.insert(read.end(), pod.role().origins.begin(), pod.role().origins.end());
        m_workload.showsItsPurpose |= pod.container()["command"] || pod.container()["args"];
        Placement& placement = shell.state().placement;
        pod.place(placement, m_sources);
        placement.nodeCount = m_nodeCount;
        placement.nodesMayBeCopies = m_group->mayBeCopies;
        if (m_group->completions > m_nodeCount || isWholeRun())
            placement.podsAtOnce = m_nodeCount;
        if (m_group->isPartial)
            doubtWhatIsLacking(*placement.container);
        for (const Field& unread : m_shape->unread)
            shell.noteUnread(unread);
        std::ranges::move(pod.unreadClaims(m_sources), std::back_inserter(m_inputs));
        pod.prepare(shell, m_group->isPartial, m_syntaxIssues);
    }

    std::vector<Job> finished(Interpreter& shell, const std::vector<Setting>& configuration) {
        std::vector<Job> jobs = shell.jobs(JobFormat::Kubernetes);
        for (Job& job : jobs) {
            job.settings.insert(job.settings.begin(), configuration.begin(), configuration.end());
            job.syntaxIssues.insert(job.syntaxIssues.begin(), m_syntaxIssues.begin(), m_syntaxIssues.end());
            job.inputs.insert(job.inputs.end(), m_inputs.begin(), m_inputs.end());
        }
        m_syntaxIssues.clear();
        m_inputs.clear();
        return jobs;
    }

    std::vector<Job> jobsOfPods(const Pods& pods) {
        std::vector<Job> jobs;
        Names owners;
        Names images;
        for (const Pod& pod : pods) {
            Interpreter shell(m_sources, m_file);
            enter(shell, pod);
            pod.start(shell);
            for (Job& job : finished(shell, pod.configuration(m_sources))) {
                images.insert(images.end(), job.container->images.begin(), job.container->images.end());
                addFlags(job, pod.role().flags);
                jobs.push_back(std::move(job));
                owners.push_back(pod.role().name);
            }
        }
        sortUnique(images);
        std::vector<Invocation> started;
        for (Job& job : jobs) {
            job.container->images = images;
            started.insert(started.end(), job.invocations.begin(), job.invocations.end());
        }
        const auto startsAnother = [](const Job& job) { return !job.option("node-rank"); };
        if (const auto issue = repeatedRankAmong(started);
            issue && isWholeRun() && std::ranges::none_of(jobs, startsAnother))
            for (Job& job : jobs)
                job.syntaxIssues.push_back(*issue);
        const auto first = substanceOf(jobs.front());
        if (pods.size() == 1)
            return jobs;
        if (std::ranges::all_of(jobs, [&](const Job& job) { return substanceOf(job) == first; })) {
            for (const Job& alike : jobs)
                m_sources.noteJudged(alike);
            Job& kept = jobs.back();
            for (const Job& alike : std::span(jobs).first(jobs.size() - 1)) {
                kept.inputs.insert(kept.inputs.end(), alike.inputs.begin(), alike.inputs.end());
                // A leader may run the server, where its workers only join it.
                kept.invocations.insert(kept.invocations.end(), alike.invocations.begin(), alike.invocations.end());
            }
            return {kept};
        }
        const bool isOneRun = m_group->isOneRun && jobs.size() == pods.size();
        for (std::size_t i = 0; i < jobs.size(); ++i) {
            if (isOneRun)
                jobs[i].run = m_object.kind();
            jobs[i].name = owners[i] + (jobs[i].name.empty() ? "" : ", " + jobs[i].name);
            for (std::size_t j = 0; j < std::min(jobs.size(), mostLaunches); ++j)
                if (owners[i] != owners[j])
                    addMissingSettings(jobs[i], jobs[j], owners[j]);
        }
        return jobs;
    }

    // What a rank inherits from the worker that it is started on.
    State workerState(Interpreter& shell, const Pod& worker) {
        const State blank = shell.state();
        enter(shell, worker);
        const Fields command = worker.command(shell);
        shell.launches().noteWriting(joined(command));
        const bool keepsVariables = m_group->mpi["keepsVariables"].isTrue() ||
                                    hasAnyOf(joined(command).chars(), "/etc/environment .ssh/environment");
        if (!keepsVariables)
            loseOrDoubt(
                shell.state(), [](const auto&) { return true; }, false,
                "ranks are started by sshd, which passes on nothing from the worker's `env`");
        for (const Field& word : command)
            if (word.chars().starts_with("SetEnv="))
                exportAssignment(shell, word.from(7));
        return std::exchange(shell.state(), blank);
    }

    std::vector<Job> mpiJobs(const Pod& pod, const Pod& worker) {
        Interpreter shell(m_sources, m_file);
        if (m_nodeCount && m_group->mpi["launcherHasRanks"].isTrue())
            ++*m_nodeCount;
        const auto ranks = std::make_shared<const State>(workerState(shell, worker));
        enter(shell, pod);
        Placement& placement = shell.state().placement;
        placement = ranks->placement;
        placement.mpiWorkers = ranks;
        placement.mpiIsHydra = isOneOf(m_group->mpi["implementation"].text(), "Intel MPICH");
        pod.start(shell);
        return finished(shell, worker.configuration(m_sources));
    }

    Sources& m_sources;
    const Objects& m_objects;
    const Objects::Object& m_object;
    FileId m_file;
    const Shape* m_shape = nullptr;
    const Group* m_group = nullptr; // that is being read
    bool m_isOneOfSeveral = false;
    Workload m_workload;
    std::optional<int> m_nodeCount;
    std::vector<SyntaxIssue> m_syntaxIssues;
    std::vector<Input> m_inputs;
};

// With no GPUs and no program of its own, a Pod needs no devices, interfaces, locked memory or shared memory.
void excuseFromRanksNeeds(Job& job) {
    if (job.launch || !job.container)
        return;
    job.container->hasRdmaDevices.reset();
    doubtWhatIsLacking(*job.container);
}

} // namespace

Workload workloadOf(Sources& sources, const Objects& objects, const Objects::Object& object, const Shape& shape,
                    bool isAlone) {
    return WorkloadReader(sources, objects, object).read(shape, isAlone);
}

std::vector<Job> jobsOfConfigMap(Sources& sources, const Objects& objects, const Objects::Object& object) {
    std::vector<Job> jobs = WorkloadReader(sources, objects, object).configMapJob();
    std::erase_if(jobs, std::not_fn(hasFabricSettings));
    return jobs;
}

void doubtWhatIsLacking(Container& container) {
    if (container.attachment == Attachment::Private)
        container.attachment = Attachment::Secondary;
    for (std::optional<bool>* fact : {&container.hasRdmaDevices, &container.mayLockMemory, &container.hasImexChannel})
        if (*fact == false)
            fact->reset();
    if (container.hasDefaultShm == true)
        container.hasDefaultShm.reset();
}

bool mayUseFabric(const Job& job) {
    return job.gpusPerNode || job.launcher != Launcher::None || hasFabricSettings(job);
}

bool hasFabricSettings(const Job& job) {
    return std::ranges::any_of(job.settings, [](const Setting& setting) { return isFabricName(setting.name); });
}

void dropBystanders(std::vector<Workload>& workloads) {
    const auto hasAny = [&](const Workload& one) {
        return one.usesGpus || std::ranges::any_of(one.jobs, mayUseFabric);
    };
    if (std::ranges::none_of(workloads, hasAny)) {
        for (Workload& workload : workloads)
            if (workload.showsItsPurpose)
                std::ranges::for_each(workload.jobs, excuseFromRanksNeeds);
        return;
    }
    for (Workload& workload : workloads)
        if (!workload.usesGpus)
            std::erase_if(workload.jobs, std::not_fn(mayUseFabric));
}

} // namespace weft::jobfile
