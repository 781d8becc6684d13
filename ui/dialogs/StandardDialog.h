#pragma once

#include "ui/session/Session.h"
#include "ui/widgets/Parts.h"

#include <QDialog>

class QLineEdit;

namespace weft::ui {

// Saves the selected node as a machine family of the site, and judges the cluster again.
class StandardDialog : public QDialog {
    Q_OBJECT
public:
    StandardDialog(QWidget* parent, Session& session);

private:
    void save();

    Session& m_session;
    AssessmentPtr m_assessment;
    std::string m_node;
    QLineEdit* m_name;
    Label* m_problem;
    Worker m_saver{this};
};

} // namespace weft::ui
