#include "ui/plan/ExportView.h"

#include "ui/widgets/Words.h"

#include <QBoxLayout>
#include <QTextBlock>

#include <set>

namespace weft::ui {
namespace {

// From 1, or 0 for none. A line that does something comes before a comment on it.
int firstChangedLine(std::string_view before, std::string_view after) {
    const auto oldLines = splitLines(before);
    const auto lines = splitLines(after);
    const std::set known(oldLines.begin(), oldLines.end());
    const auto isNew = [&known](std::string_view line) { return !known.contains(line); };
    auto found = std::ranges::find_if(
        lines, [&](std::string_view line) { return isNew(line) && !trim(line).starts_with("# "); });
    if (found == lines.end())
        found = std::ranges::find_if(lines, isNew);
    return found == lines.end() ? 0 : static_cast<int>(found - lines.begin()) + 1;
}

} // namespace

ExportView::ExportView() {
    m_text->setReadOnly(true);
    m_text->setLineWrapMode(QPlainTextEdit::WidgetWidth);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    m_text->setPlaceholderText(tr("The file appears here once the marked questions are answered."));
    m_why->setMinimumHeight(em() * 9 / 5);
    setLayout(column({m_text, rule(), padded(row({m_why}), em(), em() / 2)}, 0));
    connect(m_text, &CodeEditor::cursorPositionChanged, this, &ExportView::explainLine);
}

void ExportView::showText(const std::string& text, bool follows) {
    const std::string before = m_text->toPlainText().toStdString();
    m_checked.reset();
    m_text->setEnabled(true);
    m_text->showRevision(qs(text));
    const int line = follows && !before.empty() ? firstChangedLine(before, text) : 0;
    if (line == 0)
        return;
    const QTextCursor place(m_text->document()->findBlockByNumber(line - 1));
    if (m_text->viewport()->rect().adjusted(0, 0, 0, -2 * em()).contains(m_text->cursorRect(place).center()))
        m_text->setTextCursor(place);
    else
        m_text->goToLine(line);
}

void ExportView::showOutdated(const QString& why) {
    m_checked.reset();
    m_text->setEnabled(false);
    m_why->setWords(why);
}

void ExportView::showCheck(std::shared_ptr<const PlanPreview> checked) {
    m_checked = std::move(checked);
    m_text->setFindings(m_checked->made.verdict.findings, m_checked->made.fileName, m_checked->made.text);
    explainLine();
}

void ExportView::explainLine() {
    if (!m_checked)
        return;
    QString why = m_checked->made.text.empty() ? QString() : tr("Choose a setting's line to see why it is there.");
    for (const Setting& setting : m_checked->made.job.settings)
        if (setting.nameSpan.line == m_text->currentLine() && !setting.reason.empty())
            why = qs(quote(setting.name) + ": ") + sentence(setting.reason) +
                  (setting.source.empty() ? QString() : tr(" Source: %1").arg(qs(setting.source)));
    m_why->setWords(why);
}

} // namespace weft::ui
