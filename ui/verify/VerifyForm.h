#pragma once

#include "tasks/Verify.h"

#include <QWidget>

class QBoxLayout;
class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;

namespace weft::ui {

// What to measure, and how to reach the nodes. It shows only the fields that apply.
class VerifyForm : public QWidget {
    Q_OBJECT
public:
    VerifyForm();

    // What the user has not said otherwise is as the cluster was probed.
    void suggest(const Ways& ways, Via via, bool hasOwnFolder);
    Via way() const;
    // Its folder is a new one in the place that the user named, or empty for a saved cluster. Fails while something is
    // still to be said.
    Result<VerifyRequest> request(const Plan& plan) const;

Q_SIGNALS:
    void changed();

private:
    enum class Purpose : std::uint8_t { Ladder, Changes, Sharp, Pcie };
    struct Field {
        QWidget* row = nullptr;
        QLineEdit* edit = nullptr;

        // Empty while it does not apply.
        std::string text() const;
    };

    Field addField(QBoxLayout* to, const char* name, const QString& caption, const QString& hint,
                   const char* setting = "");
    QWidget* makeTuningRow();
    QWidget* makeExtras();
    Purpose purpose() const;
    NodeAccess access() const;
    void showFields();

    Ways m_ways;
    bool m_wayIsChosen = false;
    QComboBox* m_kind;
    QComboBox* m_way;
    QComboBox* m_collective;
    QSpinBox* m_repeats;
    QWidget* m_tuning;
    QWidget* m_ladder;
    std::vector<QCheckBox*> m_rungs;
    Field m_changes;
    Field m_login;
    Field m_user;
    Field m_key;
    Field m_jump;
    Field m_config;
    Field m_tests;
    Field m_parent;
    Field m_limit;
    Field m_job;
    Field m_time;
};

} // namespace weft::ui
