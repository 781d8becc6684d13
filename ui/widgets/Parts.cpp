#include "ui/widgets/Parts.h"

#include "ui/theme/Icons.h"
#include "ui/widgets/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QFrame>
#include <QKeySequence>
#include <QLayout>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QSplitterHandle>
#include <QStyle>
#include <QStyleOptionButton>
#include <QStylePainter>
#include <QTimer>

namespace weft::ui {
namespace {

class MainButton final : public QPushButton {
protected:
    void paintEvent(QPaintEvent* event) override {
        if (!isEnabled()) {
            QPushButton::paintEvent(event);
            return;
        }
        QStylePainter painter(this);
        QStyleOptionButton option;
        initStyleOption(&option);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(palette().color(QPalette::Link).darker(isDown() ? 125 : underMouse() ? 110 : 100));
        painter.drawRoundedRect(rect(), 3, 3);
        if (hasFocus()) {
            painter.setPen(palette().color(QPalette::Base));
            painter.drawRoundedRect(QRectF(rect()).adjusted(2.5, 2.5, -2.5, -2.5), 2, 2);
        }
        option.palette.setColor(QPalette::ButtonText, palette().color(QPalette::Base));
        painter.drawControl(QStyle::CE_PushButtonLabel, option);
    }
};

class RuledHandle final : public QSplitterHandle {
public:
    using QSplitterHandle::QSplitterHandle;

protected:
    void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).fillRect(contentsRect(), ruleColour(palette())); }
};

class RuledSplitter final : public QSplitter {
protected:
    QSplitterHandle* createHandle() override { return new RuledHandle(orientation(), this); }
};

QBoxLayout* boxOf(QBoxLayout::Direction direction, std::initializer_list<LayoutPart> parts, int spacing) {
    auto* box = new QBoxLayout(direction);
    box->setContentsMargins({});
    box->setSpacing(spacing);
    for (const LayoutPart& part : parts) {
        if (const auto* widget = std::get_if<QWidget*>(&part))
            box->addWidget(*widget);
        else if (const auto* layout = std::get_if<QLayout*>(&part))
            box->addLayout(*layout);
        else
            box->addStretch(1);
    }
    return box;
}

} // namespace

Label::Label(const QString& words, Mark tone) : m_tone(tone) {
    setTextFormat(Qt::RichText);
    setWordWrap(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long name must not widen the window.
    setMinimumWidth(em());
    setWords(words);
}

void Label::setWords(const QString& words) {
    m_words = words;
    render();
}

void Label::setTone(Mark tone) {
    m_tone = tone;
    render();
}

void Label::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        render();
    QLabel::changeEvent(event);
}

Label* Label::breakLongWords() {
    m_breaksWords = true;
    setTextInteractionFlags(Qt::NoTextInteraction);
    render();
    return this;
}

void Label::render() {
    static const QRegularExpression joint(QStringLiteral("([,/:=])(?=\\S)"));
    QString words = m_words;
    if (m_breaksWords) // at joints, but never after the dashes of a flag
        words.replace(joint, QStringLiteral("\\1\u200B"))
            .replace(QStringLiteral(" --"), QStringLiteral(" -\u2060-\u2060"));
    setText(
        QStringLiteral("<span style=\"color:%1\">%2</span>").arg(colourOf(m_tone, palette()).name(), markup(words)));
}

Label* heading(const QString& words, double scale) {
    auto* label = new Label(words);
    label->setFont(headingFont(label->font(), scale));
    return label;
}

QLabel* captionFor(const QString& text, QWidget* buddy) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setBuddy(buddy);
    return label;
}

MarkIcon::MarkIcon(int side) {
    setFixedSize(side, side);
    hide();
}

void MarkIcon::setMark(Mark mark) {
    m_mark = mark;
    setAccessibleName(wordFor(mark));
    setHidden(iconNameOf(mark).empty());
    update();
}

void MarkIcon::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    paintIcon(painter, iconNameOf(m_mark), rect(), colourOf(m_mark, palette()));
}

Headline::Headline()
    : m_icon(new MarkIcon(em() * 3 / 2)), m_verdict(named(heading({}, 1.15), "headline")),
      m_detail(named(new Label({}, Mark::Muted), "headlineDetail")) {
    auto* words = column({m_verdict, m_detail}, 2);
    auto* layout = row({m_icon, words}, em() * 2 / 3);
    layout->setStretchFactor(words, 1);
    setLayout(layout);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
}

void Headline::set(Mark mark, const QString& verdict, const QString& detail) {
    m_icon->setMark(mark);
    m_verdict->setWords(verdict);
    m_detail->setWords(detail);
    m_detail->setHidden(detail.isEmpty());
}

QPushButton* button(const QString& text, const char* name, Emphasis emphasis) {
    QPushButton* made = emphasis == Emphasis::Main ? new MainButton : new QPushButton;
    made->setText(text);
    made->setAutoDefault(false);
    made->setMinimumSize(made->sizeHint().width() + em() / 2, em() * 9 / 5);
    return named(made, name);
}

QPushButton* buttonFor(QAction* action, const QString& text, Emphasis emphasis) {
    QPushButton* made = button(text.isEmpty() ? action->text().remove(u'&') : text, "", emphasis);
    made->setObjectName(action->objectName() + QStringLiteral("Button"));
    const auto follow = [made, action] {
        made->setEnabled(action->isEnabled());
        made->setToolTip(toolTipFor(action->statusTip()));
    };
    follow();
    QObject::connect(action, &QAction::changed, made, follow);
    QObject::connect(made, &QPushButton::clicked, action, &QAction::trigger);
    return made;
}

QAction* makeAction(QObject* owner, const char* name, const QString& text, const QKeySequence& keys,
                    const std::function<void()>& run) {
    auto* action = new QAction(text, owner);
    action->setObjectName(QLatin1String(name));
    action->setShortcut(keys);
    QObject::connect(action, &QAction::triggered, owner, run);
    return action;
}

QWidget* rule(Qt::Orientation orientation) {
    auto* line = new QWidget;
    line->setBackgroundRole(QPalette::Mid);
    line->setAutoFillBackground(true);
    if (orientation == Qt::Horizontal)
        line->setFixedHeight(1);
    else
        line->setFixedWidth(1);
    return line;
}

QWidget* framed(QWidget* content) {
    return widgetOf(column({rule(), row({rule(Qt::Vertical), content, rule(Qt::Vertical)}, 0), rule()}, 0));
}

QSplitter* splitter(Qt::Orientation orientation, const char* name, QWidget* first, QWidget* second) {
    QSplitter* made = named(new RuledSplitter, name);
    made->setOrientation(orientation);
    made->setHandleWidth(1);
    made->setChildrenCollapsible(false);
    made->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    made->addWidget(first);
    made->addWidget(second);
    if (made->objectName().isEmpty())
        return made;
    const QString key = QStringLiteral("splitters/") + made->objectName();
    // After the caller has set its defaults.
    QTimer::singleShot(0, made, [made, key] { made->restoreState(QSettings().value(key).toByteArray()); });
    QObject::connect(made, &QSplitter::splitterMoved, made,
                     [made, key] { QSettings().setValue(key, made->saveState()); });
    return made;
}

QScrollArea* scrolling(QLayout* content) {
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setWidgetResizable(true);
    area->setWidget(widgetOf(content));
    return area;
}

QWidget* emptyState(const QString& title, const QString& text, const QList<QAction*>& steps) {
    auto* buttons = row({});
    for (QAction* step : steps)
        buttons->addWidget(buttonFor(step, {}, step == steps.front() ? Emphasis::Main : Emphasis::Plain));
    buttons->addStretch();
    QWidget* content =
        widgetOf(column({named(heading(title, 1.3), "headline"), new Label(text, Mark::Muted), buttons}, em()));
    content->setFixedWidth(32 * em());
    return widgetOf(column({Stretch{}, row({Stretch{}, content, Stretch{}}), Stretch{}}));
}

QBoxLayout* row(std::initializer_list<LayoutPart> parts, int spacing) {
    return boxOf(QBoxLayout::LeftToRight, parts, spacing);
}

QBoxLayout* column(std::initializer_list<LayoutPart> parts, int spacing) {
    return boxOf(QBoxLayout::TopToBottom, parts, spacing);
}

QBoxLayout* padded(QBoxLayout* layout, int across, int down) {
    layout->setContentsMargins(across, down, across, down);
    return layout;
}

QWidget* widgetOf(QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

} // namespace weft::ui
