#pragma once

#include "ui/session/Session.h"

#include <QObject>

class QAction;
class QWidget;

namespace weft::ui {

// The commands that write a cluster out for other people.
class HandOver : public QObject {
    Q_OBJECT
public:
    HandOver(QWidget* window, Session& session);

    QAction* const exportReport;
    QAction* const saveRedacted;

private:
    void askAboutReport();
    void writeRedactedSnapshot();
    QString suggestedName(bool redacted, const char* ending) const;

    QWidget* m_window;
    Session& m_session;
    OpenResults m_earlierResults; // that were open before the cluster was, and so may be of another
    Worker m_reporter{this};
    Worker m_redactor{this};
};

} // namespace weft::ui
