#pragma once

#include "model/Finding.h"
#include "ui/theme/Theme.h"

#include <QPlainTextEdit>
#include <QString>
#include <QTextCursor>

#include <functional>
#include <set>

class QMimeData;
class QSyntaxHighlighter;
class QTextBlock;

namespace weft::ui {

// A job file, with line numbers and its findings on their lines.
class CodeEditor : public QPlainTextEdit {
public:
    CodeEditor();

    // Keeps the scroll position, and marks the lines that are new.
    void showRevision(const QString& text);
    // Shows those that point into `file`, whose bytes the editor holds.
    void setFindings(const std::vector<Finding>& findings, const std::string& file, std::string_view bytes);
    void goToLine(int line);
    int currentLine() const { return textCursor().blockNumber() + 1; }
    // What F1 should explain: the variable under the cursor, a finding's rule, or a variable on the line.
    QString topicAtCursor() const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    bool canInsertFromMimeData(const QMimeData* source) const override;

private:
    struct Annotation {
        QTextCursor span; // moves with the text, until the next verdict
        Mark mark = Mark::None;
        QString message;
        QString rule;
    };

    const Annotation* annotationOn(const QTextBlock& block) const;
    void forVisibleLines(const std::function<void(const QTextBlock&, const QRect&)>& visit) const;
    void fitGutter();
    void paintGutter();
    void underline();

    QWidget* m_gutter;
    QSyntaxHighlighter* m_highlighter;
    std::vector<Annotation> m_annotations; // worst first
    std::set<int> m_changedBlocks;
};

} // namespace weft::ui
