#include "ui/plan/ProfileChoice.h"

#include "ui/plan/ChoiceList.h"
#include "ui/plan/QuestionField.h"
#include "ui/widgets/Disclosure.h"
#include "ui/widgets/Words.h"

namespace weft::ui {
namespace {

ChoiceList::Choice choiceOf(const Recommendation& ranked, bool judged) {
    const Profile& profile = ranked.profile;
    ChoiceList::Choice choice{profile.file.empty() ? profile.id : profile.file, qs(profile.title), qs(profile.summary)};
    if (!judged)
        return choice;
    choice.about = sentence(join(ranked.reasons, "; "));
    choice.verdict = ranked.fits == Fit::Yes     ? QObject::tr("fits")
                     : ranked.fits == Fit::Maybe ? QObject::tr("may fit")
                                                 : QObject::tr("does not fit");
    choice.tone = ranked.fits == Fit::Yes ? Mark::Good : ranked.fits == Fit::Maybe ? Mark::Warning : Mark::Muted;
    return choice;
}

} // namespace

ProfileChoice::ProfileChoice()
    : m_likely(new ChoiceList("profile")), m_unlikely(new ChoiceList("profile")),
      m_others(new Disclosure({}, "otherProfiles", m_unlikely)),
      m_line(changeLine(new Label(tr("Fabric"), Mark::Muted), m_title, "change-profile", [this] { setOpen(true); })),
      m_lists(widgetOf(column({heading(tr("What kind of fabric is it?")), m_likely, m_others}))) {
    setLayout(column({m_line, m_lists}, 0));
    for (const ChoiceList* list : {m_likely, m_unlikely})
        connect(list, &ChoiceList::chosen, this, &ProfileChoice::chosen);
    setOpen(false);
}

void ProfileChoice::setOpen(bool open) {
    m_line->setHidden(open);
    m_lists->setVisible(open);
}

void ProfileChoice::hideEvent(QHideEvent* /*event*/) { setOpen(m_title->words().isEmpty()); }

void ProfileChoice::present(const std::vector<Recommendation>& ranked, bool judged, const std::string& chosen) {
    std::vector<ChoiceList::Choice> likely;
    std::vector<ChoiceList::Choice> unlikely;
    QString title;
    for (const Recommendation& each : ranked) {
        const ChoiceList::Choice choice = choiceOf(each, judged);
        title = choice.id == chosen ? choice.title : title;
        (each.fits == Fit::No ? unlikely : likely).push_back(choice);
    }
    m_title->setWords(title);
    m_likely->setChoices(likely, chosen);
    m_unlikely->setChoices(unlikely, chosen);
    m_others->setText(tr("%1 that do not fit").arg(unlikely.size()));
    m_others->setHidden(unlikely.empty());
    if (title.isEmpty() || !isVisible())
        setOpen(title.isEmpty());
}

} // namespace weft::ui
