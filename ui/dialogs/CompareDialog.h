#pragma once

#include "ui/session/Session.h"

#include <QDialog>
#include <QString>

namespace weft::ui {

// What has changed since an earlier snapshot. Choosing a change selects its node.
class CompareDialog : public QDialog {
public:
    CompareDialog(QWidget* parent, Session& session, const QString& earlier);

private:
    Worker m_worker{this};
};

} // namespace weft::ui
