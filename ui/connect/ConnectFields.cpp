#include "ui/connect/ConnectFields.h"

#include "base/HostRange.h"
#include "ui/widgets/Prompts.h"

namespace weft::ui {

ConnectFields fieldsOf(const NodeAccess& access) {
    const NodeAccess usual;
    const auto number = [](auto value, auto unsaid) { return value == unsaid ? "" : std::to_string(value); };
    return {{access.via == Via::Kubectl ? "pods" : "hosts", foldHosts(access.hosts)},
            {"login", access.login},
            {"config", access.ssh.configFile},
            {"user", access.ssh.user},
            {"key", access.ssh.identityFiles.empty() ? "" : access.ssh.identityFiles.front()},
            {"jump", access.ssh.jump},
            {"account", access.slurm.account},
            {"partition", access.slurm.partition},
            {"time", access.slurm.time},
            {"job", access.slurm.jobId},
            {"image", access.slurm.image},
            {"nodes", number(access.slurm.nodes.value_or(0), 0)},
            {"gpus", number(access.slurm.gpusPerNode.value_or(0), 0)},
            {"context", access.kube.context},
            {"namespace", access.kube.inNamespace},
            {"selector", access.kube.selector},
            {"container", access.kube.container},
            {"fanout", number(access.fanout, usual.fanout)},
            {"timeout", number(access.timeout.count(), usual.timeout.count())}};
}

Result<NodeAccess> withFields(NodeAccess access, ConnectFields fields) {
    const NodeAccess usual;
    access.login = fields["login"];
    const std::string key = withHomeFolder(fields["key"]);
    Names keys = access.ssh.identityFiles;
    if (keys.empty() || keys.front() != key)
        keys = key.empty() ? Names() : Names{key};
    access.ssh = {access.ssh.client, withHomeFolder(fields["config"]), fields["user"], keys, fields["jump"]};
    if (access.via != Via::Ssh && access.login.empty())
        access.ssh = {};
    access.slurm = {.account = fields["account"],
                    .partition = fields["partition"],
                    .time = fields["time"],
                    .jobId = fields["job"],
                    .image = fields["image"],
                    .nodes = parseNumber(fields["nodes"]),
                    .gpusPerNode = parseNumber(fields["gpus"]),
                    .extraArguments = access.slurm.extraArguments};
    if (access.via != Via::Slurm)
        access.slurm = {};
    access.kube = {fields["context"], fields["namespace"], fields["selector"], fields["container"]};
    if (access.via != Via::Kubectl)
        access.kube = {};
    access.fanout = parseNumber(fields["fanout"]).value_or(usual.fanout);
    access.timeout = std::chrono::seconds(parseNumber<long>(fields["timeout"]).value_or(usual.timeout.count()));
    const std::string& hosts = fields[access.via == Via::Kubectl ? "pods" : "hosts"];
    return (hosts.empty() ? Names() : expandHosts(hosts)).map([&access](Names names) {
        access.hosts = std::move(names);
        return access;
    });
}

} // namespace weft::ui
