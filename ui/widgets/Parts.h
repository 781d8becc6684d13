#pragma once

#include "ui/theme/Theme.h"

#include <QLabel>
#include <QList>
#include <QString>
#include <QWidget>

#include <functional>
#include <variant>

class QAction;
class QBoxLayout;
class QKeySequence;
class QLayout;
class QPushButton;
class QScrollArea;
class QSplitter;

// Small pieces that keep every page's text, buttons and spacing alike.
namespace weft::ui {

// Wrapped, selectable text. It is never read as HTML.
class Label : public QLabel {
public:
    explicit Label(const QString& words = {}, Mark tone = Mark::None);
    void setWords(const QString& words);
    void setTone(Mark tone);
    // For long lists and paths. The text can no longer be selected, since a copy would carry the breaks.
    Label* breakLongWords();
    QString words() const { return m_words; }

protected:
    void changeEvent(QEvent* event) override;

private:
    void render();

    QString m_words;
    Mark m_tone;
    bool m_breaksWords = false;
};

Label* heading(const QString& words, double scale = 1);
// One line that names `buddy`, with its mnemonic.
QLabel* captionFor(const QString& text, QWidget* buddy);

class MarkIcon : public QWidget {
public:
    explicit MarkIcon(int side);
    // Hidden when the mark has no shape.
    void setMark(Mark mark);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Mark m_mark = Mark::None;
};

// A page's verdict, in one sentence, over a quieter line.
class Headline : public QWidget {
public:
    Headline();
    void set(Mark mark, const QString& verdict, const QString& detail = {});

private:
    MarkIcon* m_icon;
    Label* m_verdict;
    Label* m_detail;
};

enum class Emphasis : std::uint8_t { Plain, Main };
QPushButton* button(const QString& text, const char* name, Emphasis emphasis = Emphasis::Plain);
// Takes its name, tooltip and enabled state from the action.
QPushButton* buttonFor(QAction* action, const QString& text = {}, Emphasis emphasis = Emphasis::Plain);
QAction* makeAction(QObject* owner, const char* name, const QString& text, const QKeySequence& keys,
                    const std::function<void()>& run);

// A line one pixel thick, in the theme's colour.
QWidget* rule(Qt::Orientation orientation = Qt::Horizontal);
QWidget* framed(QWidget* content);
// Its sizes are remembered under `name`, unless that is empty.
QSplitter* splitter(Qt::Orientation orientation, const char* name, QWidget* first, QWidget* second);
QScrollArea* scrolling(QLayout* content);
// What belongs in a view that is empty, and the next steps.
QWidget* emptyState(const QString& title, const QString& text, const QList<QAction*>& steps);

struct Stretch {};
using LayoutPart = std::variant<QWidget*, QLayout*, Stretch>;
// Nested layouts add no margin of their own.
QBoxLayout* row(std::initializer_list<LayoutPart> parts, int spacing = em() / 2);
QBoxLayout* column(std::initializer_list<LayoutPart> parts, int spacing = em() / 2);
QBoxLayout* padded(QBoxLayout* layout, int across = em(), int down = em() * 2 / 3);
QWidget* widgetOf(QLayout* layout);

template <class Widget> Widget* named(Widget* widget, const char* name, const QString& accessibleName = {}) {
    widget->setObjectName(QLatin1String(name));
    widget->setAccessibleName(accessibleName);
    return widget;
}

} // namespace weft::ui
