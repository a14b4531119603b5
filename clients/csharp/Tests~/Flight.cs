using System.Diagnostics;
using static Orrery.Tests.Conformance;

namespace Orrery.Tests;

/// <summary>The scripted flight of clients/conformance/README.md.</summary>
internal sealed class Flight(string tokenFile, string[] addresses)
{
    private readonly Json report = new() { ["type"] = "report", ["steered"] = 0, ["shots"] = 0, ["connections"] = 0, ["unreadable"] = 0 };
    private readonly Scene scene = new();
    private readonly Stopwatch frameClock = Stopwatch.StartNew();
    private Pilot? pilot;
    private long? steeredTick;

    public void Run()
    {
        using var client = new Client(new ClientOptions(addresses) { TokenSource = () => File.ReadAllTextAsync(tokenFile) });
        client.Connected += _ => Count("connections", true);
        client.Interrupted += error => Count("unreadable", error is UnreadableException);
        client.Ended += error => throw error;
        scene.EffectReached += effect => Count("shots", effect.Type == EffectKind.Shot);
        scene.Created += item =>
        {
            if (item.Entity.Holding == null) return;
            scene.Watch(client, new SurroundingsTopic(item.Id));
            pilot = new Pilot(item.Id, client.Welcome!);
        };
        scene.Watch(client, new AccountTopic());

        var refusals = new List<string>();
        client.Refused += error => refusals.Add(error.Code);
        client.SetControls(new Controls("no ship"));
        var malformed = client.Send(new GiveCreditsCommand("", 1));
        var status = client.Query(new StatusQuery());
        var ping = client.Ping();
        FlyUntil(client, Task.WhenAll(malformed, status, ping));
        Check(malformed.Exception?.InnerException is RefusedException { Code: Code.Malformed }, "a malformed command is refused");
        Check(status.Result.TickRate == 30 && ping.Result.RoundTrip > TimeSpan.Zero, "a query and a ping are answered");
        using var stranger = new Client(new ClientOptions(addresses) { Token = "no token" });
        FlyUntil(stranger, stranger.Ping());
        Check(stranger.EndReason is RefusedException { Code: Code.Unauthorized }, "a bad token ends a client");
        Check(refusals is [Code.NotFound], "refused controls are reported, and end nothing");
        var silence = new TaskCompletionSource<string>().Task;
        using var waiter = new Client(new ClientOptions(addresses) { TokenSource = () => silence, Patience = TimeSpan.FromSeconds(0.1) });
        FlyUntil(waiter, waiter.Ping());
        Check(waiter.EndReason is UnreachableException, "a source that never answers ends a client");

        var calls = new List<Task<Json>>();
        while (!calls.Any(call => call.IsFaulted))
        {
            calls.Add(client.Call("log", report));
            FlyUntil(client, Task.Delay(50));
        }
        FlyUntil(client, Task.WhenAll(calls));
        var answers = calls.TakeWhile(call => !call.IsFaulted).Select(call => (int)call.Result.AsLong()).ToList();
        Check(calls[answers.Count].Exception?.InnerException is RejectedException { Reason: "land" }, "only the service ends the flight");
        Check(answers.SequenceEqual(Enumerable.Range(1, answers.Count)), "each call takes effect once, and in order");
        Console.WriteLine($"answered {answers.Count}");
    }

    private void Count(string figure, bool hasHappened) => report[figure] = report[figure].AsLong() + (hasHappened ? 1 : 0);

    private void FlyUntil(Client client, Task end)
    {
        while (!end.IsCompleted)
        {
            Thread.Sleep(16);
            var seconds = frameClock.Elapsed.TotalSeconds;
            frameClock.Restart();
            client.Poll();
            scene.Advance(seconds);
            pilot?.Fly(scene, new PilotInput { Forward = 0.3, Turn = 0.5, Fire = true }, seconds).ForEach(client.SetControls);
            var tick = scene.Find(pilot?.Ship)?.Entity.Controls?.Tick;
            Count("steered", tick != steeredTick);
            steeredTick = tick;
        }
    }
}
