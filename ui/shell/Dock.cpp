#include "ui/shell/Dock.h"

#include "ui/widgets/Parts.h"

#include <QAction>
#include <QBoxLayout>
#include <QProgressBar>
#include <QPushButton>

namespace weft::ui {

class Dock::Line final : public QWidget {
public:
    explicit Line(QAction* cancel) {
        m_title->setWordWrap(false);
        m_progress->setTextVisible(false);
        m_progress->setFixedSize(14 * em(), em() * 2 / 3);
        auto* layout =
            padded(row({m_title, m_text, m_progress, buttonFor(cancel, tr("Cancel"))}, em()), em(), em() / 4);
        layout->setStretchFactor(m_text, 1);
        setLayout(column({rule(), layout}, 0));
    }

    void present(const QString& title, const Activity& activity) {
        m_title->setWords(title);
        m_title->setHidden(title.isEmpty());
        m_text->setWords(activity.text);
        m_progress->setRange(0, activity.done > 0 ? activity.total : 0);
        m_progress->setValue(activity.done);
    }

private:
    Label* m_title = heading({});
    Label* m_text = named(new Label, "activityText");
    QProgressBar* m_progress = named(new QProgressBar, "activityProgress", tr("Progress"));
};

Dock::Dock() : m_column(column({}, 0)) {
    setObjectName("dock");
    setLayout(m_column);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Dock::present(const QList<Workspace*>& workspaces) {
    auto ended = std::exchange(m_lines, {});
    for (Workspace* workspace : workspaces) {
        for (const auto& [owner, activity] : workspace->session().activities()) {
            if (m_lines.insert(ended.extract(owner)).position == m_lines.end())
                m_column->addWidget(m_lines[owner] = new Line(activity.cancel));
            m_lines[owner]->present(workspace->session().title(), activity);
        }
    }
    for (const auto& [owner, line] : ended) {
        line->hide();
        line->deleteLater(); // its Cancel may be what led here
    }
    setHidden(m_lines.empty());
}

} // namespace weft::ui
