#include "ui/shell/Workspace.h"

#include "snapshot/Demos.h"
#include "ui/findings/FindingsPane.h"
#include "ui/report/HandOver.h"
#include "ui/shell/ClusterCommands.h"
#include "ui/widgets/Words.h"

#include <QAbstractItemView>
#include <QAction>
#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QCloseEvent>
#include <QDropEvent>
#include <QKeySequence>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {
namespace {

// Text fields copy for themselves, and never let the shortcut through.
void copyFromFocus() {
    QWidget* focus = QApplication::focusWidget();
    if (const auto* view = qobject_cast<QAbstractItemView*>(focus))
        QApplication::clipboard()->setText(selectedRowsText(*view));
    else if (focus && focus->metaObject()->indexOfMethod("copy()") >= 0)
        QMetaObject::invokeMethod(focus, "copy");
}

bool pasteIntoFocus() {
    QWidget* focus = QApplication::focusWidget();
    return focus && focus->metaObject()->indexOfMethod("paste()") >= 0 && !focus->property("readOnly").toBool() &&
           QMetaObject::invokeMethod(focus, "paste");
}

void addThemeMenu(QMenu& view) {
    QMenu* menu = view.addMenu(QObject::tr("&Theme"));
    auto* group = new QActionGroup(menu);
    const auto add = [&](const char* name, const QString& text, Scheme scheme) {
        QAction* action = makeAction(menu, name, text, {}, [scheme] {
            applyScheme(scheme);
            QSettings().setValue("theme", static_cast<int>(scheme));
        });
        action->setCheckable(true);
        action->setChecked(scheme == savedScheme());
        menu->addAction(group->addAction(action));
    };
    add("systemTheme", QObject::tr("&System"), Scheme::System);
    add("lightTheme", QObject::tr("&Light"), Scheme::Light);
    add("darkTheme", QObject::tr("&Dark"), Scheme::Dark);
}

} // namespace

void Workspace::addFileMenu() {
    QMenu* file = m_menus->addMenu(tr("&File"));
    file->addAction(makeAction(this, "home", tr("&Home"), tr("Ctrl+0"),
                               [this] { m_others.blank().showPage(pageNames().front()); }));
    file->addAction(m_commands->open);
    QMenu* recent = file->addMenu(tr("Open &recent"));
    connect(file, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : ClusterCommands::recentFiles())
            recent->addAction(QString(path).replace(u'&', QStringLiteral("&&")), this,
                              [this, path] { m_others.open(path); });
        recent->setEnabled(!recent->isEmpty());
    });
    QMenu* samples = file->addMenu(tr("Open a &demo cluster"));
    for (const Demo& demo : demos())
        samples->addAction(qs(demo.name), this,
                           [this, source = qs(demoPrefix) + qs(demo.name)] { m_others.open(source); });
    file->addSeparator();
    file->addAction(makeAction(this, "save", tr("&Save"), QKeySequence::Save, [this] {
        QAction* own = isCovered(*currentPage()) ? nullptr : currentPage()->saveAction();
        (own ? own : m_commands->save)->trigger();
    }));
    const auto* handOver = new HandOver(this, m_session);
    file->addActions(
        {m_commands->keep, m_commands->save, handOver->saveRedacted, m_commands->saveStandard, handOver->exportReport});
    file->addSeparator();
    file->addActions({m_commands->close, m_commands->remove});
    file->addAction(makeAction(this, "quit", tr("&Quit"), tr("Ctrl+Q"), [this] { window()->close(); }));
}

void Workspace::addEditMenu() {
    QMenu* edit = m_menus->addMenu(tr("&Edit"));
    edit->addAction(makeAction(this, "copy", tr("&Copy"), QKeySequence::Copy, copyFromFocus));
    edit->addAction(makeAction(this, "paste", tr("&Paste"), QKeySequence::Paste, [this] {
        if (!pasteIntoFocus())
            takeText(QApplication::clipboard()->text());
    }));
    edit->addSeparator();
    edit->addAction(makeAction(this, "filter", tr("&Filter"), QKeySequence::Find, [this] {
        QLineEdit* field = currentPage()->filterField();
        if (!field || m_findings->isAncestorOf(focusWidget())) {
            setFindingsOpen(true);
            field = m_findings->filterField();
        }
        field->setFocus();
        field->selectAll();
    }));
}

void Workspace::addViewMenu() {
    QMenu* view = m_menus->addMenu(tr("&View"));
    view->addActions(m_pageActions->actions());
    view->addAction(makeAction(this, "back", tr("&Back"), QKeySequence::Back, [this] { goBack(); }));
    view->addSeparator();
    view->addAction(makeAction(this, "toggleFindings", tr("&Show or hide findings"), tr("Ctrl+J"),
                               [this] { setFindingsOpen(!m_findings->isOpen()); }));
    const auto step = [this](int by) {
        setFindingsOpen(true);
        m_findings->step(by);
    };
    view->addAction(makeAction(this, "nextFinding", tr("Ne&xt finding"), Qt::Key_F8, [step] { step(1); }));
    view->addAction(makeAction(this, "previousFinding", tr("Previous f&inding"), tr("Shift+F8"), [step] { step(-1); }));
    view->addSeparator();
    addThemeMenu(*view);
}

void Workspace::addOtherMenus() {
    for (int i = 0; i < m_pages->count(); ++i) {
        const qsizetype before = menus().size();
        pageAt(i)->addMenu(*m_menus);
        for (QAction* menu : menus().sliced(before))
            menu->setData(i);
    }
    QMenu* help = m_menus->addMenu(tr("&Help"));
    help->addAction(makeAction(this, "explain", tr("&Explain"), Qt::Key_F1, [this] {
        const QString own =
            m_findings->isAncestorOf(focusWidget()) || isCovered(*currentPage()) ? QString() : currentPage()->topic();
        explain(own.isEmpty() ? m_findings->topic() : own);
    }));
    help->addAction(makeAction(this, "about", tr("&About Weft"), {}, [this] {
        QMessageBox::about(this, tr("About Weft"),
                           tr("Weft %1\n\nPredicts what NCCL will choose on your nodes, and writes jobs that run on "
                              "RDMA.\nIt follows NCCL %2 to %3.")
                               .arg(qs(WEFT_VERSION), qs(oldestKnownNccl.text()), qs(newestKnownNccl.text())));
    }));
}

} // namespace weft::ui
