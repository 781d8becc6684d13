#pragma once

#include "report/Comparison.h"
#include "ui/node/GpuPairView.h"
#include "ui/node/TopologyView.h"
#include "ui/session/Page.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/whatif/WhatIfBar.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/SettingsBox.h"
#include "ui/widgets/Tabs.h"
#include "ui/widgets/VersionBox.h"

#include <QComboBox>
#include <QMenu>
#include <QStackedWidget>
#include <QString>

class QMenuBar;
class QPushButton;
class QSplitter;

namespace weft::ui {

// One node's picture, NICs and GIDs, with what NCCL would choose there.
class NodePage : public Page {
public:
    NodePage(Session& session, ClusterCommands& commands, WhatIfBar& whatIf);

    void addMenu(QMenuBar& bar) override;
    bool showsFacts() const override { return true; }
    PageFindings findings() const override { return m_findings; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Shown {
        NodeReport report;
        std::optional<Table> changes; // in a what-if
        PageFindings findings;
        QString basis;
        QList<Block> faults;
    };

    QWidget* makeContent();
    QWidget* makeTabs();
    void makeRoleMenu();
    void listNodes();
    void followSelection();
    // To the next node that is not ready, or if all are, to the next.
    void step(int by);
    void showHeadline(const Shown& shown);
    void recompute();
    static Shown showSupposed(const WhatIfBar::SupposedPtr& supposed, const std::string& name);
    void present(Shown shown);
    void showTab(int tab, bool shown);
    void showWhatIfTools(bool shown);
    void showDifferences();
    void showNic();
    void showGpu(int gpu);
    void chooseNic(const std::string& label);
    // The selected NIC, or else the first rail, or else null.
    const NodeReport::NicEntry* chosenNic() const;
    void giveRole(std::optional<Role> role, bool everywhere);

    ClusterCommands& m_commands;
    WhatIfBar& m_whatIf;
    NodeReport m_report;
    std::optional<SideBySide> m_peers; // worked out when first looked at, since that reads every node
    bool m_isStale = false;            // the page catches up when it is shown
    bool m_isOfOldCluster = false;
    PageFindings m_findings;
    std::string m_wanted; // the node being shown, or worked out
    QStackedWidget* m_faces = new QStackedWidget;
    Headline* m_headline = new Headline;
    QComboBox* m_node = named(new QComboBox, "nodeChoice", tr("Node"));
    SettingsBox* m_settings = named(new SettingsBox, "settingsChoice");
    VersionBox* m_version = named(new VersionBox, "nodeNccl", tr("NCCL version"));
    TopologyView* m_picture = named(new TopologyView, "topology", tr("Topology picture"));
    Label* m_caption = named(new Label, "topologyCaption");
    Tabs* m_tabs = named(new Tabs, "nodeTabs", tr("Details of the node"));
    Article* m_faults = named(new Article, "nodeFaults", tr("Faults"));
    TableView* m_nics = named(new TableView, "nicTable", tr("NICs"));
    TableView* m_gids = named(new TableView, "gidTable", tr("GIDs"));
    TableView* m_paths = named(new TableView, "gpuPaths", tr("GPU to NIC"));
    GpuPairView* m_pairs = named(new GpuPairView, "pairView", tr("GPU to GPU"));
    TableView* m_interfaces = named(new TableView, "interfaces", tr("Interfaces"));
    TableView* m_tree = named(new TableView, "pciTree", tr("PCI tree"));
    TableView* m_system = named(new TableView, "system", tr("System"));
    TableView* m_differences = named(new TableView, "differences", tr("Differences"));
    TableView* m_changes = named(new TableView, "nodeChanges", tr("Would change"));
    TableView* m_toPeers = named(new TableView, "toPeers", tr("NVLink"));
    QComboBox* m_nic = named(new QComboBox, "nicChoice");
    QMenu* m_roles = new QMenu(tr("&Role of the chosen NIC"), this);
    QPushButton* m_roleButton = button(tr("Set role"), "setRole");
    QPushButton* m_takeDown = m_whatIf.makePortButton();
    QWidget* m_ownSettings = nullptr;
    QSplitter* m_split = nullptr;
    Worker m_peerWorker{this};
    Worker m_worker{this};
};

} // namespace weft::ui
