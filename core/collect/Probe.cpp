#include "collect/Probe.h"

#include "collect/ProbeRun.h"

#include <condition_variable>
#include <deque>
#include <future>

namespace weft {
namespace {

using probing::ProbeRun;

// Has the thread that serves it run callbacks for other threads, which wait for them.
class CallbackRelay {
public:
    template <class R, class... Arguments>
    std::function<R(Arguments...)> wrap(const std::function<R(Arguments...)>& callback) {
        if (!callback)
            return {};
        return [this, &callback](Arguments... arguments) {
            const auto call = std::make_shared<std::packaged_task<R()>>([&] { return callback(arguments...); });
            auto result = call->get_future();
            post([call] { (*call)(); });
            return result.get();
        };
    }

    // Does `work` on another thread, and serves until it is done.
    template <class Work> auto serveDuring(Work work) {
        std::packaged_task task(std::move(work));
        auto result = task.get_future();
        const std::jthread worker([&] {
            task();
            post({});
        });
        while (const auto call = next())
            call();
        return result.get();
    }

private:
    void post(std::function<void()> call) {
        const std::scoped_lock lock(m_lock);
        m_calls.push_back(std::move(call));
        m_posted.notify_one();
    }

    std::function<void()> next() {
        std::unique_lock lock(m_lock);
        m_posted.wait(lock, [this] { return !m_calls.empty(); });
        auto call = std::move(m_calls.front());
        m_calls.pop_front();
        return call;
    }

    std::mutex m_lock;
    std::condition_variable m_posted;
    std::deque<std::function<void()>> m_calls;
};

void probeThisMachine(ProbeRun& run, const remote::CommandHost& commandHost) {
    const std::string name = remote::nameOfThisMachine();
    run.expect({name});
    commandHost.runEach({{"sh", "-s"}}, run.request(),
                        [&](std::size_t, const remote::Outcome& outcome) { run.add(name, outcome); });
}

Result<void> probeOverSsh(ProbeRun& run, const remote::CommandHost& commandHost, remote::SshFleet& fleet) {
    const NodeAccess& plan = run.plan();
    const auto hosts = plan.hosts.empty() ? probing::partitionHosts(commandHost, plan.slurm.partition) : plan.hosts;
    if (!hosts)
        return fail(hosts.error());
    run.expect(*hosts);
    const auto onOutcome = [&](std::size_t number, const remote::Outcome& outcome) {
        run.add((*hosts)[number], outcome, [&](Node& node) {
            if (plan.hosts.empty())
                node.schedulerName = node.name;
        });
    };
    if (plan.login.empty()) {
        fleet.runOnEach(*hosts, run.request(), onOutcome);
        return {};
    }
    std::vector<Names> commands;
    std::ranges::transform(*hosts, std::back_inserter(commands), remote::sshFromLoginNode);
    commandHost.runEach(commands, run.request(), onOutcome);
    return {};
}

Result<void> runTransport(ProbeRun& run, const remote::RunOptions& runOptions) {
    const NodeAccess& plan = run.plan();
    remote::SshFleet fleet(plan.ssh, runOptions);
    const auto login = remote::openLoginNode(fleet, plan);
    if (!login)
        return fail(login.error());
    const remote::CommandHost commandHost(*login, runOptions);
    switch (plan.via) {
    case Via::Ssh: return probeOverSsh(run, commandHost, fleet);
    case Via::Slurm: return probing::probeThroughSlurm(run, commandHost, runOptions.stop);
    case Via::Kubectl: return probing::probeThroughKubectl(run, commandHost);
    case Via::Local: probeThisMachine(run, commandHost); break;
    }
    return {};
}

Result<std::string> scanOnce(NodeAccess plan, const probing::ScanPoint& point, const remote::RunOptions& runOptions,
                             const ProbeObserver& observer) {
    if (runOptions.stop.stop_requested())
        return fail(std::string(remote::cancelledReason));
    plan.hosts = {point.node};
    plan.slurm.nodes.reset();
    plan.kube.selector.clear();
    ProbeRun run(plan, observer);
    run.scanFrom(point);
    return runTransport(run, runOptions).and_then([&run] { return run.takeScanOutput(); });
}

// One refusal of a request to Slurm holds for every other node and subnet.
void scanFabricOf(Cluster& cluster, const ProbeRun& run, const remote::RunOptions& runOptions,
                  const ProbeObserver& observer) {
    bool isDeclined = false;
    const ProbeObserver quiet{.onStatus = observer.onStatus, .confirm = [&](const std::string& request) {
                                  isDeclined = !run.confirm(request);
                                  return !isDeclined;
                              }};
    scanSubnets(cluster, run, [&](const probing::ScanPoint& point) -> Result<std::string> {
        if (isDeclined)
            return fail("the request to Slurm was declined");
        return scanOnce(run.plan(), point, runOptions, quiet);
    });
}

Result<Cluster> probeWithRelayed(const NodeAccess& plan, const std::stop_token& stop, const ProbeObserver& observer) {
    remote::blockBrokenPipeSignal();
    ProbeRun run(plan, observer);
    const remote::RunOptions runOptions{plan.fanout, plan.timeout, stop, observer.prompts,
                                        [&run](const std::string& text) { run.status(text); }};
    const auto done = runTransport(run, runOptions);
    if (!done && !stop.stop_requested() && plan.hosts.empty())
        return fail(done.error());
    if (!done) {
        run.expect(plan.hosts);
        run.failTheRest(stop.stop_requested() ? std::string(remote::cancelledReason) : done.error().text());
    }
    Cluster cluster = run.finish();
    if (plan.scansFabric && !cluster.nodes.empty())
        scanFabricOf(cluster, run, runOptions, observer);
    return cluster;
}

} // namespace

Result<Cluster> probeCluster(const NodeAccess& plan, std::stop_token stop, const ProbeObserver& observer) {
    if (const auto valid = remote::checkAccess(plan); !valid)
        return fail(valid.error());
    CallbackRelay relay;
    const ProbeObserver relayed{
        .onHosts = relay.wrap(observer.onHosts),
        .onNode = relay.wrap(observer.onNode),
        .onFailure = relay.wrap(observer.onFailure),
        .onStatus = relay.wrap(observer.onStatus),
        .confirm = relay.wrap(observer.confirm),
        .prompts = {relay.wrap(observer.prompts.trustHostKeys), relay.wrap(observer.prompts.ask)}};
    return relay.serveDuring([&, token = std::move(stop)] { return probeWithRelayed(plan, token, relayed); });
}

} // namespace weft
