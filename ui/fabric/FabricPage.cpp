#include "ui/fabric/FabricPage.h"

#include "report/FabricSvg.h"
#include "report/FabricText.h"
#include "rules/Rules.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QMenuBar>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {
namespace {

enum FabricFace : std::uint8_t { NoClusterFace, NoSwitchFace, MapFace };

} // namespace

FabricPage::FabricPage(Session& session, ClusterCommands& commands)
    : Page(session, "fabric", tr("Fabric")),
      m_savePicture(makeAction(this, "saveFabricPicture", tr("Save the &picture…"), {}, [this] { savePicture(); })),
      m_saveTree(makeAction(this, "saveSlurmTree", tr("Save Slurm's topology as a &tree…"), {},
                            [this] { saveTopology(TopologyForm::Tree); })),
      m_saveBlocks(makeAction(this, "saveSlurmBlocks", tr("Save Slurm's topology as &blocks…"), {},
                              [this] { saveTopology(TopologyForm::Block); })),
      m_reading{commands.scanFabric, commands.loadCablingPlan}, m_faces(new QStackedWidget) {
    m_saveBlocks->setStatusTip(tr("A block for each NVLink domain, for Slurm 24.05 and later."));
    m_faces->addWidget(emptyState(tr("No fabric to draw"), tr("Switches and cables appear here, with their faults."),
                                  {commands.connectToNodes, commands.open, commands.paste}));
    m_faces->addWidget(emptyState(tr("No switch was seen, so the cabling is not checked"),
                                  tr("On InfiniBand, scan them, or paste what `ibnetdiscover` or `iblinkinfo` prints "
                                     "on one node. On Ethernet, paste each "
                                     "node's `lldpctl`, or probe as a user who may run it."),
                                  {commands.paste, commands.scanFabric, commands.probeAgain}));
    m_faces->addWidget(makeMap());
    setLayout(column({m_faces}));
    setFocusProxy(m_view);

    connect(&session, &Session::clusterReplaced, this, [this] { take(nullptr); });
    connect(&session, &Session::clusterChanged, this, &FabricPage::remap);
    connect(m_view, &FabricView::partChosen, this, &FabricPage::choosePart);
    connect(m_view, &FabricView::nothingChosen, this, [this] { choose({}); });
    connect(m_faults, &TableView::rowChosen, this, [this](int row) {
        if (row >= 0)
            choose({.fault = static_cast<std::size_t>(row)});
    });
    for (QLineEdit* field : {m_from, m_to})
        connect(field, &QLineEdit::textEdited, this, &FabricPage::chooseTyped);
    connect(m_rail, &QComboBox::activated, this, &FabricPage::chooseTyped);
    connect(m_measured, &QCheckBox::toggled, this, &FabricPage::showChoice);
    connect(m_repair, &QPushButton::clicked, this, [&session] { session.showPage(QStringLiteral("repair")); });
    take(nullptr);
}

QWidget* FabricPage::makeMap() {
    for (QLineEdit* field : {m_from, m_to}) {
        field->setPlaceholderText(tr("a node"));
        field->setMaximumWidth(10 * em());
    }
    m_rail->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_measured->setChecked(true);
    auto* tools = row({captionFor(tr("Paths from"), m_from), m_from, captionFor(tr("to"), m_to), m_to,
                       captionFor(tr("on"), m_rail), m_rail, m_problem, m_measured});
    tools->setStretchFactor(m_problem, 1);
    QScrollArea* picture = scrolling(column({m_view}));
    auto* split = splitter(Qt::Horizontal, "fabricSplitter", picture, makeDrawer());
    split->setStretchFactor(0, 1);
    split->setSizes({30 * em(), 21 * em()});
    auto* top = row({m_headline, buttonFor(m_saveTree, tr("Slurm topology…")),
                     buttonFor(m_savePicture, tr("Save picture…")), m_repair});
    return widgetOf(column({padded(column({top, tools})), rule(), split}, 0));
}

QWidget* FabricPage::makeDrawer() {
    m_faults->setSelectionMode(QAbstractItemView::SingleSelection);
    m_title->breakLongWords();
    m_text->breakLongWords();
    auto* detail = column({padded(column({m_title, m_text}, em() / 4), em() * 2 / 3), m_cables}, 0);
    detail->setStretchFactor(m_cables, 1);
    auto* drawer = splitter(Qt::Vertical, "", m_faults, widgetOf(detail));
    drawer->setSizes({1000, 1200});
    drawer->setAutoFillBackground(true);
    drawer->setBackgroundRole(QPalette::Base);
    return drawer;
}

void FabricPage::addMenu(QMenuBar& bar) {
    QMenu* menu = bar.addMenu(tr("Fabric"));
    menu->addActions(m_reading);
    menu->addSeparator();
    menu->addActions({m_savePicture, m_saveTree, m_saveBlocks});
}

QString FabricPage::topic() const {
    return m_choice.fault ? qs(ruleIdOf(m_map->faults[*m_choice.fault].kind)) : QString();
}

void FabricPage::remap() {
    const AssessmentPtr now = session().assessment();
    if (!now) {
        m_mapper.abandon();
        return take(nullptr);
    }
    m_mapper.run(
        [now, runs = now->wiring.kind != WiringKind::Unseen ? session().held().runs : std::vector<VerifyRun>()] {
            std::vector<const verify::Summary*> summaries;
            for (const VerifyRun& run : runs)
                summaries.push_back(&run.summary);
            const auto both = std::make_shared<std::pair<AssessmentPtr, FabricMap>>(now, mapFabric(*now, summaries));
            return std::shared_ptr<const FabricMap>(both, &both->second);
        },
        [this](std::shared_ptr<const FabricMap> map) { take(std::move(map)); });
}

void FabricPage::take(std::shared_ptr<const FabricMap> map) {
    const QString rail = m_rail->currentText();
    m_map = std::move(map);
    m_choice = {};
    const bool isSeen = m_map && m_map->wiring.kind != WiringKind::Unseen;
    m_faces->setCurrentIndex(isSeen ? MapFace : m_map ? NoSwitchFace : NoClusterFace);
    m_savePicture->setEnabled(isSeen);
    m_saveTree->setEnabled(isSeen);
    m_saveBlocks->setEnabled(m_map && !m_map->assessment->domains.domains.empty());
    const std::size_t faults = isSeen ? m_map->faults.size() : 0;
    m_badge = faults > 0 ? Badge{fabricMark(*m_map), QString::number(faults)} : Badge();
    Q_EMIT badgeChanged();
    m_faults->setTable(isSeen ? cableFaultTable(*m_map) : Table());
    m_faults->setVisible(faults > 0);
    m_repair->setVisible(faults > 0);
    m_rail->clear();
    if (!isSeen) {
        m_from->clear();
        m_to->clear();
        return m_view->present(nullptr, {});
    }
    m_headline->set(fabricMark(*m_map), qs(fabricVerdict(*m_map)), qs(fabricShape(*m_map)));
    m_measured->setHidden(m_map->measured.empty());
    m_rail->addItem(tr("every rail"));
    for (const std::string& name : m_map->wiring.rails)
        m_rail->addItem(qs(printable(name)));
    m_rail->setCurrentIndex(std::max(m_rail->findText(rail), 0));
    m_seenNode = session().node();
    chooseTyped();
    if (faults > 0 && m_choice.hosts.empty() && m_choice.rail < 0)
        choose({.fault = 0});
}

// A node that was chosen on another page is chosen here.
void FabricPage::showEvent(QShowEvent* /*event*/) {
    if (!m_map || std::exchange(m_seenNode, session().node()) == session().node())
        return;
    if (const auto host = m_map->hostNamed(session().node()))
        choose({.hosts = {*host}});
}

void FabricPage::choose(FabricChoice choice) {
    m_choice = std::move(choice);
    const auto nameAt = [this](std::size_t i) {
        return i < m_choice.hosts.size() ? qs(m_map->wiring.hosts[m_choice.hosts[i]].name) : QString();
    };
    m_from->setText(nameAt(0));
    m_to->setText(nameAt(1));
    m_rail->setCurrentIndex(m_choice.rail + 1);
    m_problem->setWords({});
    showChoice();
}

void FabricPage::choosePart(FabricBox::Kind kind, std::size_t place, bool isFurther) {
    if (kind == FabricBox::Kind::Switch)
        return choose({.oneSwitch = place});
    if (kind == FabricBox::Kind::Unit) // the first node stays, so that the second can be found in this unit
        return choose({.hosts = isFurther ? m_choice.hosts : Places(), .unit = place});
    const bool isSecond = isFurther && !m_choice.hosts.empty() && m_choice.hosts[0] != place;
    choose({.hosts = isSecond ? Places{m_choice.hosts[0], place} : Places{place}, .rail = m_choice.rail});
    if (const std::string& name = m_map->wiring.hosts[place].name; session().assessment()->entry(name))
        session().select(m_seenNode = name);
}

void FabricPage::chooseTyped() {
    m_choice = {.rail = m_rail->currentIndex() - 1};
    QString problem;
    for (const QLineEdit* field : {m_from, m_to}) {
        const QString name = field->text().trimmed();
        const auto host = m_map->hostNamed(name.toStdString());
        if (host && !contains(m_choice.hosts, *host))
            m_choice.hosts.push_back(*host);
        else if (!host && !name.isEmpty())
            problem = tr("No cable of %1 was seen.").arg(name);
    }
    m_problem->setWords(problem);
    showChoice();
}

void FabricPage::showChoice() {
    m_choice.showsMeasured = m_measured->isChecked();
    m_view->present(m_map, m_choice);
    m_faults->chooseRow(m_choice.fault ? static_cast<int>(*m_choice.fault) : -1);
    FabricDetail detail = describeChoice(*m_map, m_choice);
    if (detail.title.empty())
        detail.table = unitTable(*m_map);
    m_title->setWords(detail.title.empty() ? tr("Units") : qs(detail.title));
    m_text->setWords(detail.title.empty()
                         ? tr("Choose a switch or a node. With Shift, a second node shows the paths between them.")
                         : qs(detail.text));
    m_text->setHidden(m_text->words().isEmpty());
    m_cables->setTable(std::move(detail.table));
}

void FabricPage::savePicture() {
    const std::string picture = sealed(fabricSvg(layOutFabric(*m_map, m_choice)), Product::Picture);
    const QString path = askFileToSave(this, tr("Save the picture of the fabric"), QStringLiteral("fabric.svg"));
    if (!path.isEmpty())
        session().tellSaved(path, writeFile(path.toStdString(), picture));
}

void FabricPage::saveTopology(TopologyForm form) {
    const SlurmTopology made =
        slurmTopology(m_map->assessment->cluster, m_map->wiring, m_map->assessment->domains, form);
    if (made.refusal)
        return session().tell(Mark::Error, tr("Slurm's topology was not written: %1.").arg(qs(*made.refusal)));
    const QString path = askFileToSave(this, tr("Save Slurm's topology"), QStringLiteral("topology.conf"));
    if (!path.isEmpty())
        session().tellSaved(path, writeFile(path.toStdString(), sealed(made.text, Product::Export)));
}

} // namespace weft::ui
