#include "ui/plan/QuestionForm.h"

#include "ui/widgets/Disclosure.h"
#include "ui/widgets/Words.h"

#include <QBoxLayout>

namespace weft::ui {
namespace {

constexpr std::string_view usualQuestions[] = {
    "target",  "nodes", "partition", "account",        "namespace",     "time",           "name",        "image",
    "command", "nccl",  "port",      "prefill-decode", "prefill-nodes", "decode-command", "device-class"};

// Empty for a question that is not worth a line.
QString lineCaptionOf(std::string_view id) {
    constexpr std::pair<std::string_view, const char*> captions[] = {
        {"machine", "Machine"},     {"attachment", "Pod network"}, {"hcas", "Rails"},
        {"interface", "Interface"}, {"gid-index", "GID index"},    {"traffic-class", "Traffic class"}};
    for (const auto& [question, caption] : captions)
        if (question == id)
            return QObject::tr(caption);
    return {};
}

} // namespace

QuestionForm::QuestionForm(QWidget* lead, const char* foldName) {
    for (QBoxLayout*& list : m_lists)
        list = column({}, &list == &m_lists[static_cast<std::size_t>(Tier::Line)] ? em() / 3 : em() / 2);
    m_more = new Disclosure(tr("More"), foldName, widgetOf(m_lists[3]));
    auto* form = column({m_lists[0], m_lists[2], m_lists[1], m_more});
    if (lead)
        form->insertWidget(1, lead);
    setLayout(form);
}

QuestionForm::Tier QuestionForm::tierOf(const Question& question) {
    if (blocksExport(question) || !question.open.empty())
        return Tier::Open;
    if (!question.answer.empty() && !lineCaptionOf(question.id).isEmpty())
        return Tier::Line;
    return question.given || contains(usualQuestions, question.id) ? Tier::Usual : Tier::Folded;
}

QuestionForm::Placed QuestionForm::placeFor(const Question& question) {
    const auto old = m_fields.find(question.id);
    const bool isNew = old == m_fields.end() || !old->second.field->canAsk(question);
    const auto pass = [this, id = question.id](const auto& answer) { Q_EMIT answered(id, answer); };
    Placed placed = isNew ? Placed{new QuestionField(question, pass)} : m_fields.extract(old).mapped();
    const Tier wanted = tierOf(question);
    const bool mustRise = wanted == Tier::Open && placed.tier >= Tier::Line && !placed.field->focusProxy()->isVisible();
    if (isNew || !isVisible() || mustRise) {
        placed.tier = wanted;
        placed.field->foldTo(wanted == Tier::Line ? lineCaptionOf(question.id) : QString());
        placed.field->warn(question.open.empty() ? QString() : tr("Left empty, %1.").arg(qs(question.open)));
    }
    return placed;
}

void QuestionForm::setQuestions(const std::vector<Question>& questions) {
    std::map<std::string, Placed> kept;
    std::array<int, 4> counts{};
    for (const Question& question : questions) {
        const Placed placed = placeFor(question);
        const auto tier = static_cast<std::size_t>(placed.tier);
        if (const int place = counts[tier]++; m_lists[tier]->indexOf(placed.field) != place) {
            for (QBoxLayout* list : m_lists)
                list->removeWidget(placed.field);
            m_lists[tier]->insertWidget(place, placed.field);
            placed.field->show();
        }
        placed.field->ask(question);
        kept.emplace(question.id, placed);
    }
    for (const auto& [id, placed] : std::exchange(m_fields, std::move(kept)))
        delete placed.field;
    m_more->setHidden(counts.back() == 0);
}

QWidget* QuestionForm::reveal(const std::string& id) {
    const Placed& placed = m_fields.at(id);
    if (placed.tier == Tier::Folded)
        m_more->setOpen(true);
    placed.field->foldTo({});
    placed.field->setFocus();
    return placed.field;
}

} // namespace weft::ui
