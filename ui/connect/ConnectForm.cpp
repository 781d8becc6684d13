#include "ui/connect/ConnectForm.h"

#include "store/SavedCluster.h"
#include "ui/connect/ConnectFields.h"
#include "ui/widgets/Words.h"

#include <QSettings>

namespace weft::ui {

ConnectForm ConnectForm::along(const Ways& ways, Purpose purpose, Names hosts) {
    const NodeAccess* known = accessTo(ways, hosts.empty() ? "" : hosts.front());
    NodeAccess access = known ? *known : NodeAccess();
    access.hosts = std::move(hosts);
    if (access.via == Via::Local)
        access.via = Via::Ssh;
    if (purpose == Purpose::JobView && access.via == Via::Ssh)
        access.via = Via::Slurm;
    return {.purpose = purpose, .access = access, .adds = purpose == Purpose::Again};
}

std::optional<NodeAccess> ConnectForm::fromPreferences() {
    QSettings settings;
    settings.beginGroup(QStringLiteral("connect"));
    if (!settings.contains("way"))
        return std::nullopt;
    ConnectFields fields;
    for (const QString& key : settings.childKeys())
        fields[key.toStdString()] = settings.value(key).toString().trimmed().toStdString();
    const Via via = connectWays.at(std::min<std::size_t>(settings.value("way").toUInt(), connectWays.size() - 1));
    const auto access = withFields({.via = via}, fields);
    return access ? std::optional(*access) : std::nullopt;
}

std::string ConnectForm::clusterName() const {
    if (!name.empty())
        return name;
    const bool isOfHosts = access.via != Via::Kubectl && !access.hosts.empty();
    return SavedCluster::freeName(!stem.empty() ? stem
                                  : isOfHosts   ? access.hosts.front()
                                                : access.kube.context + access.slurm.partition);
}

} // namespace weft::ui
