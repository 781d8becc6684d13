#pragma once

#include "ui/session/Page.h"
#include "ui/widgets/Article.h"
#include "ui/widgets/Parts.h"
#include "ui/widgets/TableView.h"

#include <QString>
#include <QWidget>

class QLineEdit;
class QSplitter;
class QToolButton;

namespace weft::ui {

// One row for each cause, worst first, then what was suppressed and what was not checked.
class FindingsPane : public QWidget {
    Q_OBJECT
public:
    FindingsPane();

    void present(PageFindings findings);
    bool isOpen() const { return !m_body->isHidden(); }
    void setOpen(bool open);
    void step(int by);
    QLineEdit* filterField() const { return m_filter; }
    // The chosen row's rule.
    QString topic() const;

Q_SIGNALS:
    void toggled(bool open);
    void findingChosen(const weft::Finding& finding);
    void findingActivated(const weft::Finding& finding);
    void explanationWanted(const QString& rule);
    void labWanted(const QString& id);

private:
    struct Entry {
        Table::Row row;
        const Finding* finding = nullptr;
        Names rules; // several for checks that lacked the same input
        Span where;  // of what was not understood
    };

    static std::vector<Entry> entriesOf(const Verdict& verdict, const Job* job);
    const Entry* chosen() const;
    void fillList();
    void describe();

    PageFindings m_findings;
    std::vector<Entry> m_entries;
    QToolButton* m_toggle;
    MarkIcon* m_icon;
    Label* m_summary;
    QLineEdit* m_filter;
    TableView* m_list;
    Article* m_detail;
    QSplitter* m_body;
};

} // namespace weft::ui
