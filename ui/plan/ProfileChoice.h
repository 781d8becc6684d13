#pragma once

#include "profile/Recommendation.h"
#include "ui/widgets/Parts.h"

namespace weft::ui {

class ChoiceList;
class Disclosure;

// The profile as one line. It opens to the likely ones, with the others folded away, and is open while none is chosen.
class ProfileChoice : public QWidget {
    Q_OBJECT
public:
    ProfileChoice();

    // `judged` is whether the profiles were ranked against a cluster.
    void present(const std::vector<Recommendation>& ranked, bool judged, const std::string& chosen);
    void setOpen(bool open);

Q_SIGNALS:
    void chosen(const std::string& id);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    Label* m_title = named(new Label, "value-profile");
    ChoiceList* m_likely;
    ChoiceList* m_unlikely;
    Disclosure* m_others;
    QWidget* m_line;
    QWidget* m_lists;
};

} // namespace weft::ui
