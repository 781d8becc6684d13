#include "ui/learn/LearnPage.h"

#include "ui/learn/DrillView.h"
#include "ui/learn/LabsView.h"
#include "ui/learn/LessonsView.h"
#include "ui/learn/SittingView.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>

namespace weft::ui {

LearnPage::LearnPage(Session& session)
    : Page(session, "learn", tr("Learn")), m_classroom(new Classroom(this)),
      m_addFolder(makeAction(this, "addLabs", tr("&Add a folder of labs…"), {},
                             [this] { addLabFolder(askFolderToOpen(this, tr("Add a folder of labs"))); })),
      m_forgetFolders(makeAction(this, "forgetLabs", tr("&Forget the added folders"), {},
                                 [this] { m_classroom->setLabFolders({}); })),
      m_reset(makeAction(this, "resetProgress", tr("Reset &progress…"), {}, [this] { resetProgress(); })),
      m_labs(new LabsView(*m_classroom)), m_drills(new DrillView(*m_classroom)),
      m_lessons(new LessonsView(*m_classroom)) {
    for (const auto& [title, view] :
         {std::pair<QString, QWidget*>{tr("Labs"), m_labs}, {tr("Drills"), m_drills}, {tr("Lessons"), m_lessons}}) {
        m_tabs->addTab(title);
        m_views->addWidget(view);
    }
    m_addFolder->setStatusTip(tr("Load a teacher's own labs, or read them again after a change"));
    m_addButton = buttonFor(m_addFolder, tr("Add labs…"));
    m_header = widgetOf(padded(row({m_headline, m_addButton})));
    m_problems->setContentsMargins(em(), em() / 4, em(), em() / 4);
    setLayout(column({m_header, m_problems, padded(row({m_tabs, Stretch{}}), em() / 2, 0), rule(), m_views}, 0));
    setFocusProxy(m_labs);

    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) {
        m_views->setCurrentIndex(index);
        setFocusProxy(m_views->currentWidget());
        showHeadline();
    });
    connect(m_labs, &LabsView::linkChosen, this, &LearnPage::follow);
    connect(m_labs, &LabsView::startWanted, this, [this](const QString& id) {
        Q_EMIT startWanted(&m_classroom->course(), m_classroom->find(id.toStdString()));
    });
    connect(m_lessons, &LessonsView::linkChosen, this, &LearnPage::follow);
    connect(&session, &Session::labWanted, this, [this](const QString& id) {
        follow(QStringLiteral("lab/") + id);
        this->session().showPage(objectName());
    });
    for (const auto signal : {&Classroom::courseChanged, &Classroom::progressChanged})
        connect(m_classroom, signal, this, &LearnPage::showHeadline);
    showHeadline();
}

void LearnPage::takeLab(OpenLab& lab, const LabCommands& commands) {
    m_lab = &lab;
    auto* view = new SittingView(lab, commands);
    m_views->insertWidget(0, view);
    m_tabs->insertTab(0, tr("This lab"));
    m_tabs->setMinimumWidth(m_tabs->sizeHint().width());
    showView(view);
    m_header->hide();
    connect(view, &SittingView::linkChosen, this, &LearnPage::follow);
    QAction* first = m_menu->actions().front();
    m_menu->insertActions(first, {commands.nodes, commands.log, commands.cause, commands.job, commands.run});
    m_menu->insertSeparator(first);
    m_menu->insertActions(first, {commands.hint, commands.findings, commands.startOver, commands.leave});
    m_menu->insertSeparator(first);
}

void LearnPage::addLabFolder(const QString& folder) {
    if (folder.isEmpty())
        return;
    Names folders = Classroom::labFolders();
    folders.push_back(folder.toStdString());
    m_classroom->setLabFolders(folders);
    showView(m_labs);
    session().showPage(objectName());
}

void LearnPage::addMenu(QMenuBar& bar) {
    m_menu = bar.addMenu(tr("L&ab"));
    m_menu->addActions({m_addFolder, m_forgetFolders, m_reset});
}

void LearnPage::showEvent(QShowEvent* /*event*/) { readProgress(); }

void LearnPage::changeEvent(QEvent* event) {
    Page::changeEvent(event);
    if (event->type() == QEvent::ActivationChange && isActiveWindow() && isVisible())
        readProgress();
}

// The command line writes to the same file.
void LearnPage::readProgress() {
    m_classroom->record([](learn::ProgressStore& store) { store.reload(); });
}

void LearnPage::follow(const QString& link) {
    const QString kind = link.section(u'/', 0, 0);
    const QString id = link.section(u'/', 1);
    if (kind == u"rule") {
        session().explain(id);
    } else if (kind == u"lesson") {
        m_lessons->choose(id.toStdString());
        showView(m_lessons);
    } else if (kind == u"drill") {
        m_drills->chooseTopic(id);
        showView(m_drills);
    } else if (kind == u"origin") {
        Q_EMIT m_lab->originWanted();
    } else if (m_lab && id == qs(m_lab->lab().id)) {
        showView(m_views->widget(0));
    } else {
        m_labs->choose(id.toStdString());
        showView(m_labs);
    }
}

void LearnPage::showView(QWidget* view) { m_tabs->setCurrentIndex(m_views->indexOf(view)); }

void LearnPage::showHeadline() {
    const learn::Course& course = m_classroom->course();
    const learn::Progress& progress = m_classroom->store().progress();
    if (m_views->currentWidget() == m_drills)
        m_headline->set(Mark::None, tr("What would NCCL or UCX do?"),
                        tr("The questions never run out. The predictor answers each, and says why."));
    else if (m_views->currentWidget() == m_lessons)
        m_headline->set(Mark::None,
                        tr("%1 of %2 lessons read.").arg(progress.lessonsRead.size()).arg(learn::lessonIds().size()),
                        tr("Each takes a few minutes, and leads to its labs."));
    else
        m_headline->set(!course.labs.empty() && !learn::nextLab(course, progress) ? Mark::Good : Mark::None,
                        course.labs.empty() ? tr("Loading the labs…") : qs(learn::courseSummary(course, progress)),
                        tr("Each lab is an incident on made-up nodes. Find the cause, name it, and mend it."));
    m_addButton->setVisible(m_views->currentWidget() == m_labs);
    showProblems();
}

void LearnPage::showProblems() {
    constexpr qsizetype mostProblems = 4;
    const learn::ProgressStore& store = m_classroom->store();
    QStringList problems;
    if (store.problem())
        problems.append(tr("Progress is not being saved. %1 Lab > Reset progress sets the file aside.")
                            .arg(sentence(printable(store.problem()->text()))));
    for (const Error& problem : m_classroom->course().problems)
        problems.append(tr("Left out: %1").arg(sentence(printable(problem.text()))));
    if (problems.size() > mostProblems)
        problems = problems.first(mostProblems) << tr("And %1 more.").arg(problems.size() - mostProblems);
    m_problems->setWords(problems.join(u'\n'));
    m_problems->setHidden(problems.isEmpty());
    m_forgetFolders->setEnabled(!Classroom::labFolders().empty());
}

void LearnPage::resetProgress() {
    if (!askToGoOn(this, tr("Start the course afresh?"), tr("The file with your progress is kept under another name."),
                   tr("Reset")))
        return;
    m_classroom->record([this](learn::ProgressStore& store) {
        const auto aside = store.startAfresh();
        if (!aside)
            session().complain(aside.error());
        else if (!aside->empty())
            session().tell(Mark::Good, tr("The old progress is kept as %1").arg(qs(*aside)));
    });
}

} // namespace weft::ui
