#pragma once

#include "tasks/PlanPreview.h"
#include "ui/widgets/CodeEditor.h"
#include "ui/widgets/Parts.h"

namespace weft::ui {

// The export's text, with its findings and the reason for the chosen line.
class ExportView : public QWidget {
public:
    ExportView();

    CodeEditor& editor() const { return *m_text; }
    // With `follows`, it scrolls to the first line that has changed.
    void showText(const std::string& text, bool follows);
    // The text on show no longer answers to the plan.
    void showOutdated(const QString& why);
    void showCheck(std::shared_ptr<const PlanPreview> checked);

private:
    void explainLine();

    std::shared_ptr<const PlanPreview> m_checked; // null unless it is of the text on show
    CodeEditor* m_text = named(new CodeEditor, "exportText", tr("The export"));
    Label* m_why = named(new Label({}, Mark::Muted), "lineReason");
};

} // namespace weft::ui
