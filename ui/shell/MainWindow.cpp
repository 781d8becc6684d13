#include "ui/shell/MainWindow.h"

#include "ui/learn/OpenLab.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/shell/ClusterStrip.h"
#include "ui/shell/Dock.h"
#include "ui/shell/TabOrder.h"
#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QCloseEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>

namespace weft::ui {

MainWindow::MainWindow() : m_stack(new QStackedWidget), m_strip(new ClusterStrip), m_dock(new Dock) {
    setWindowIcon(icon("weft"));
    setAcceptDrops(true);
    setCentralWidget(widgetOf(column({row({m_strip, m_stack}, 0), m_dock}, 0)));
    connect(m_strip, &ClusterStrip::workspaceChosen, this, [this](Workspace* chosen) { bringToFront(*chosen); });
    connect(m_strip, &ClusterStrip::sourceChosen, this, [this](const QString& source) { open(source); });
    connect(m_strip, &ClusterStrip::homeChosen, this, [this] { blank().showPage(QStringLiteral("cluster")); });
    auto* clock = new QTimer(this);
    connect(clock, &QTimer::timeout, this, &MainWindow::relist);
    clock->start(std::chrono::seconds(2));
    resize(QSize(1366, 800).boundedTo(screen()->availableSize()));
    restoreGeometry(QSettings().value("geometry").toByteArray());
    bringToFront(add());
}

// Their last signals must not reach a window that is half gone.
MainWindow::~MainWindow() {
    for (Workspace* each : workspaces())
        each->session().disconnect(this);
    delete takeCentralWidget();
}

Workspace& MainWindow::workspace() const { return *static_cast<Workspace*>(m_stack->currentWidget()); }

QList<Workspace*> MainWindow::workspaces() const {
    QList<Workspace*> all;
    for (int i = 0; i < m_stack->count(); ++i)
        all.append(static_cast<Workspace*>(m_stack->widget(i)));
    return all;
}

Workspace& MainWindow::add() {
    auto* added = new Workspace(*this);
    m_stack->addWidget(added);
    connect(&added->session(), &Session::sourceChanged, this, [this] {
        showTitle();
        relist();
    });
    connect(&added->session(), &Session::activitiesChanged, this, [this] { m_dock->present(workspaces()); });
    return *added;
}

void MainWindow::bringToFront(Workspace& wanted) {
    m_stack->setCurrentWidget(&wanted);
    menuBar()->clear();
    menuBar()->addActions(wanted.menus());
    wanted.setFocus();
    showTitle();
    relist();
}

void MainWindow::showTitle() {
    setWindowTitle(session().assessment() ? tr("%1[*] – Weft").arg(session().title()) : tr("Weft[*]"));
    setWindowModified(session().isUnsaved());
    if (session().assessment() && !workspace().lab())
        QSettings().setValue("lastSnapshot", session().source());
}

void MainWindow::relist() { m_strip->present(workspaces(), workspace()); }

void MainWindow::open(const QString& source, const std::function<void(Workspace&)>& then) {
    if (source.isEmpty())
        return;
    const auto arrive = [this, then](Workspace& found) {
        bringToFront(found);
        if (then)
            then(found);
    };
    for (Workspace* each : workspaces())
        if (each->session().source() == fullSource(source) && !each->session().isUnsaved())
            return arrive(*each);
    // What the user was doing without a cluster goes on with this one.
    const bool isInPlace = workspace().isBlank();
    Workspace& target = isInPlace ? workspace() : add();
    if (!isInPlace)
        session().tell(Mark::Muted, tr("Opening %1…").arg(source));
    target.session().open(
        source,
        [this, arrive, &target] {
            if (&workspace() != &target)
                session().tell(Mark::None, {});
            arrive(target);
        },
        [this, &target](const Error& error) {
            session().complain(error);
            if (&workspace() != &target)
                discard(target);
        });
}

void MainWindow::reopenLast(bool labMayLead) {
    const QString last = QSettings().value("lastSnapshot").toString();
    const std::string source = last.toStdString();
    const QPointer<Workspace> lab = reopenLabs();
    const auto lead = [this, lab, labMayLead] {
        if (lab && labMayLead)
            bringToFront(*lab);
    };
    if (isSavedSource(source) ? SavedCluster::existing(source).has_value() : QFileInfo(last).isFile())
        open(last, [lead](Workspace&) { lead(); });
    lead();
}

Workspace* MainWindow::addLab(const learn::Course& course, const learn::Lab& lab, bool keepsPass) {
    auto start = prepareLab(course, lab, keepsPass);
    if (!start) {
        session().complain(start.error());
        return nullptr;
    }
    Session* origin = workspace().lab() ? workspace().lab()->origin() : &session();
    Workspace& added = add();
    added.becomeLab(std::move(*start), origin);
    return &added;
}

void MainWindow::openLab(const learn::Course& course, const learn::Lab& lab) {
    const QList<Workspace*> all = workspaces();
    const auto found = std::ranges::find_if(
        all, [&lab](const Workspace* each) { return each->lab() && each->lab()->lab().id == lab.id; });
    Workspace* wanted = found != all.end() ? *found : addLab(course, lab, false);
    if (!wanted)
        return;
    if (wanted->lab()->sitting().passed)
        wanted->lab()->startOver();
    // A lab that is passed has served its purpose, and makes way for the next.
    Workspace& before = workspace();
    bringToFront(*wanted);
    wanted->session().openLab(qs(lab.id));
    if (before.lab() && before.lab()->sitting().passed)
        close(before, {});
    rememberLabs();
}

void MainWindow::turnTo(const Session& wanted) {
    for (Workspace* each : workspaces())
        if (&each->session() == &wanted)
            bringToFront(*each);
}

void MainWindow::rememberLabs() {
    QStringList ids;
    for (const Workspace* each : workspaces())
        if (each->lab())
            ids.append(qs(each->lab()->lab().id));
    QSettings().setValue("openLabs", ids);
    QSettings().setValue("labInFront", workspace().lab() ? qs(workspace().lab()->lab().id) : QString());
}

Workspace* MainWindow::reopenLabs() {
    const QStringList ids = QSettings().value("openLabs").toStringList();
    const learn::Course course = ids.isEmpty() ? learn::Course() : learn::loadCourse(Classroom::labFolders());
    Workspace* front = nullptr;
    for (const QString& id : ids) {
        const auto lab = course.find(id.toStdString());
        if (!lab)
            session().tell(Mark::Warning, tr("The lab %1 was open, and no longer loads.").arg(id));
        else if (Workspace* added = addLab(course, **lab, true); id == QSettings().value("labInFront").toString())
            front = added;
    }
    return front;
}

Workspace& MainWindow::blank() {
    const QList<Workspace*> all = workspaces();
    const auto found = std::ranges::find_if(all, &Workspace::isBlank);
    Workspace& chosen = workspace().isBlank() ? workspace() : found != all.end() ? **found : add();
    bringToFront(chosen);
    return chosen;
}

void MainWindow::close(Workspace& unwanted, const Then& then) {
    unwanted.leave([this, &unwanted, then] {
        if (&workspace() == &unwanted && unwanted.lab() && unwanted.lab()->origin())
            turnTo(*unwanted.lab()->origin());
        if (&workspace() == &unwanted) {
            if (!unwanted.lab())
                QSettings().remove("lastSnapshot");
            bringToFront(unwanted.isBlank() ? add() : blank());
        }
        discard(unwanted);
        if (unwanted.lab())
            rememberLabs();
        if (then)
            then();
    });
}

// Later, since one of its own commands may have led here.
void MainWindow::discard(Workspace& unwanted) {
    unwanted.session().disconnect(this);
    m_stack->removeWidget(&unwanted);
    unwanted.deleteLater();
    m_dock->present(workspaces());
    relist();
}

bool MainWindow::focusNextPrevChild(bool forward) { return moveFocusInLayoutOrder(*this, forward); }

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->hasUrls() || event->mimeData()->hasText())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            paths.append(url.toLocalFile());
    if (paths.isEmpty())
        workspace().takeText(event->mimeData()->text());
    else
        workspace().openFiles(paths);
    event->acceptProposedAction();
}

void MainWindow::leaveFrom(int place, const Then& then) {
    if (place >= m_stack->count())
        return then();
    workspaces().at(place)->leave([this, place, then] { leaveFrom(place + 1, then); });
}

// Saving takes a moment, so the window refuses at first, and closes itself once all is safe.
void MainWindow::closeEvent(QCloseEvent* event) {
    if (!m_mayClose)
        leaveFrom(0, [this] {
            m_mayClose = true;
            QTimer::singleShot(0, this, &QWidget::close);
        });
    event->setAccepted(m_mayClose);
    if (!m_mayClose)
        return;
    QSettings().setValue("geometry", saveGeometry());
    rememberLabs();
}

} // namespace weft::ui
