from playwright.sync_api import expect

STATE = {"lat": 40, "lon": 116, "altitude_ft": 24000, "track_deg": 90, "groundspeed_kt": 400}


def happen(page, event):
    page.select_option("#event", event)
    page.click("#happen button")


def test_the_instructor_runs_emergencies_and_errors_through_a_reload(site, simulator, visit, scope_shows):
    simulator.traffic(0, [{"callsign": "BAW123", **STATE}])
    instructor, trainee = visit(site.link("/instructor"), locale="zh-CN"), visit(site.link())
    instructor.select_option("#speaker", "BAW123")
    happen(instructor, "request deviation")
    expect(trainee.locator(".pilot p")).to_contain_text(["due weather"])
    happen(instructor, "emergency transmitter_failure")
    instructor.click("#next-error [value=missing_item]")
    expect(instructor.locator("#cancel-error")).to_be_enabled()
    simulator.ask("Speedbird 123, squawk ident")
    scope_shows(trainee, "scope.tracks.get('BAW123')?.block?.lines[0][1]?.[0]", " RCF IDENT")
    expect(instructor.locator("[data-event=unheard]")).to_have_count(2)

    instructor.reload()
    expect(instructor.locator("#next-error [aria-pressed=true]")).to_have_text("漏项")
    expect(instructor.locator("#emergencies span")).to_have_text("BAW123 发射机失效")
    expect(instructor.locator("[data-event=unheard]")).to_have_count(2)
    instructor.click("#cancel-error")
    expect(instructor.locator("#next-error [aria-pressed=true]")).to_have_count(0)
    instructor.click("#emergencies button")
    expect(instructor.locator("[data-event=emergency_ended]")).to_contain_text("特情结束")
    expect(instructor.locator("#emergencies span")).to_have_count(0)
    for _ in ("live", "after a reload"):
        expect(trainee.locator("#log li")).to_contain_text(["due weather", "No reply", "radio is working again"])
        expect(trainee.locator("#log li")).to_have_count(3)
        trainee.reload()

    simulator.control(next_error="wrong_digit")
    simulator.ask("Speedbird 123, turn right heading 150")
    simulator.ask("Speedbird 123, turn right heading 300")
    expect(instructor.locator("[data-event=error_missed]")).to_contain_text("未纠正")
