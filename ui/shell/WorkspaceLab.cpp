#include "ui/shell/Workspace.h"

#include "ui/check/CheckPage.h"
#include "ui/learn/LabBar.h"
#include "ui/learn/LabCover.h"
#include "ui/learn/LearnPage.h"
#include "ui/plan/PlanPage.h"
#include "ui/widgets/SettingsBox.h"

#include <QBoxLayout>
#include <QSplitter>
#include <QStackedWidget>

namespace weft::ui {

void Workspace::becomeLab(LabStart start, Session* origin) {
    m_check->keepToLab();
    m_plan->keepToLab();
    pageAt(0)->restoreDesk({"rails"}); // tiles without a status tell nothing
    for (QComboBox* box : findChildren<QComboBox*>())
        if (auto* settings = dynamic_cast<SettingsBox*>(box))
            settings->choose(JobSource::Check);
    auto* lab = new OpenLab(m_session, m_learn->classroom(), std::move(start), origin);
    const LabCommands commands(m_session, *lab);
    m_learn->takeLab(*lab, commands);
    m_column->itemAt(0)->widget()->hide();
    m_column->insertWidget(0, m_labBar = new LabBar(*lab, commands));
    m_column->addWidget(m_cover = new LabCover(lab->lab(), commands));
    m_lab = lab;

    connect(&m_session, &Session::clusterChanged, this, &Workspace::showFindings);
    connect(&m_session, &Session::clusterChanged, this, &Workspace::coverPages);
    connect(lab, &OpenLab::leaveWanted, this, [this] { m_others.close(*this); });
    connect(lab, &OpenLab::originWanted, this, [this] {
        if (Session* own = m_lab->origin()) {
            m_others.turnTo(*own);
            own->showPage(qs(m_lab->lab().faults.empty() ? "check" : "repair"));
        }
    });
    m_history.clear();
    showPage(m_learn->objectName());
}

void Workspace::coverPages() {
    if (!m_lab)
        return;
    const bool covers = isCovered(*currentPage());
    const bool changes = covers == m_cover->isHidden();
    m_labBar->setBrief(currentPage() == m_learn);
    m_cover->standInFor(currentPage()->objectName());
    m_cover->setVisible(covers);
    m_split->setHidden(covers);
    setFocusProxy(covers ? static_cast<QWidget*>(m_cover) : currentPage());
    if ((covers || changes) && isVisible())
        setFocus();
    for (QAction* menu : menus())
        if (menu->data().isValid())
            menu->setEnabled(!isCovered(*pageAt(menu->data().toInt())));
}

} // namespace weft::ui
