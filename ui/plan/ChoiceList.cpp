#include "ui/plan/ChoiceList.h"

#include "ui/widgets/Parts.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QPushButton>
#include <QRadioButton>
#include <QStyle>

namespace weft::ui {
namespace {

int radioIndent(const QWidget& widget) {
    return widget.style()->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) +
           widget.style()->pixelMetric(QStyle::PM_RadioButtonLabelSpacing);
}

// Qt's own cuts its text off.
class WrappingRadioButton final : public QRadioButton {
public:
    explicit WrappingRadioButton(const QString& text) {
        auto* title = named(new Label(text), "choiceTitle");
        title->setAttribute(Qt::WA_TransparentForMouseEvents);
        title->setTextInteractionFlags(Qt::NoTextInteraction);
        setLayout(row({title}));
        layout()->setContentsMargins(radioIndent(*this), 2, 0, 2);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    }

    QSize sizeHint() const override { return layout()->sizeHint(); }

protected:
    bool hitButton(const QPoint& point) const override { return rect().contains(point); }
};

} // namespace

ChoiceList::ChoiceList(const char* prefix) : m_prefix(prefix), m_buttons(new QButtonGroup(this)) {
    setLayout(column({}));
    connect(m_buttons, &QButtonGroup::idClicked, this,
            [this](int index) { Q_EMIT chosen(m_choices.at(static_cast<std::size_t>(index)).id); });
}

void ChoiceList::setChoices(const std::vector<Choice>& choices, const std::string& chosen) {
    if (choices != m_choices) {
        m_choices = choices;
        delete m_content;
        auto* list = column({}, em() * 2 / 3);
        for (const Choice& choice : choices) {
            auto* option =
                named(new WrappingRadioButton(choice.title), (m_prefix + "-" + choice.id).c_str(), choice.title);
            option->setAccessibleDescription(choice.verdict + u' ' + choice.about);
            m_buttons->addButton(option, static_cast<int>(&choice - choices.data()));
            auto* verdict = new Label(choice.verdict, choice.tone);
            verdict->setWordWrap(false);
            verdict->setMinimumWidth(0);
            auto* about = new Label(choice.about, Mark::Muted);
            about->setContentsMargins(radioIndent(*this), 0, 0, 0);
            auto* title = row({option, verdict});
            title->setStretchFactor(option, 1);
            list->addLayout(column({title, about}, 0));
        }
        m_content = widgetOf(list);
        layout()->addWidget(m_content);
    }
    const auto found = std::ranges::find(m_choices, chosen, &Choice::id);
    if (found != m_choices.end()) {
        m_buttons->button(static_cast<int>(found - m_choices.begin()))->setChecked(true);
    } else if (QAbstractButton* checked = m_buttons->checkedButton()) {
        m_buttons->setExclusive(false);
        checked->setChecked(false);
        m_buttons->setExclusive(true);
    }
}

} // namespace weft::ui
