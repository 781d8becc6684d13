#pragma once

#include "report/Comparison.h"
#include "ui/session/Session.h"

#include <QDialog>
#include <QString>

class QBoxLayout;
class QLineEdit;

namespace weft::ui {

class Headline;
class TableView;

// The open cluster beside another view of it, or its nodes beside each other. Choosing a row selects its node.
class CompareDialog : public QDialog {
public:
    // `compare` runs in the background.
    CompareDialog(QWidget* parent, Session& session, const QString& title, std::function<Result<SideBySide>()> compare);

    // For a side that has no file yet.
    void offerToSave(const std::shared_ptr<const Cluster>& view);

private:
    void present(Result<SideBySide> comparison);
    void fill();
    void selectNodeOf(int row);

    Session& m_session;
    SideBySide m_comparison;
    std::vector<std::size_t> m_shown; // the rows that pass the filter
    Headline* m_headline;
    QLineEdit* m_filter;
    TableView* m_changes;
    QBoxLayout* m_buttons;
    Worker m_worker{this};
};

} // namespace weft::ui
