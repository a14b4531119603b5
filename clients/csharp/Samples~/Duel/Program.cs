// Hunts the raiders of `orrery serve haven`, and ends after the first kill.
// Give it a pilot's token in ORRERY_TOKEN, and another server in ORRERY_ADDRESS if you wish.

using System.Diagnostics;
using Orrery;

const double FiringRangeMetres = 300;

var address = Environment.GetEnvironmentVariable("ORRERY_ADDRESS") ?? "http://localhost:7700";
using var client = new Client(new ClientOptions(address) { Token = Environment.GetEnvironmentVariable("ORRERY_TOKEN") });
var scene = new Scene();
Pilot? pilot = null;
var kills = 0;

// The account has a holding for each of the player's ships.
scene.Created += item =>
{
    if (item.Entity.Holding is not Holding holding || pilot != null) return;
    Console.WriteLine($"flying a {holding.Design} in {holding.Zone}");
    scene.Watch(client, new SurroundingsTopic(item.Id));
    scene.Followed = item;
    pilot = new Pilot(item.Id, client.Welcome!);
};
scene.EffectReached += effect =>
{
    if (effect.By == null || effect.By != pilot?.Ship) return;
    if (effect.Type == EffectKind.Death) Console.WriteLine($"kills: {++kills}");
    else Console.WriteLine($"hit on {effect.On} for {effect.Damage} hp");
};
scene.Watch(client, new AccountTopic());

var frameClock = Stopwatch.StartNew();
while (kills == 0 && client.EndReason == null)
{
    Thread.Sleep(16);
    var seconds = frameClock.Elapsed.TotalSeconds;
    frameClock.Restart();
    client.Poll();
    scene.Advance(seconds);
    if (pilot != null && scene.Pose(scene.Followed) is Placement own)
    {
        pilot.Fly(scene, Hunt(own), seconds).ForEach(client.SetControls);
    }
}
Console.Error.Write(client.EndReason?.Message);
return kills > 0 ? 0 : 1;

PilotInput Hunt(Placement own)
{
    var enemies = scene.Objects.Where(item => item.Entity.Stance == Stance.Hostile).Select(scene.Pose);
    if (enemies.MinBy(pose => pose?.DistanceTo(own)) is not Placement enemy) return new PilotInput();
    var distance = own.DistanceTo(enemy);
    return new PilotInput
    {
        Forward = (distance - FiringRangeMetres / 2) / 100,
        Turn = 3 * own.TurnTowards(enemy),
        Aim = enemy,
        Fire = distance < FiringRangeMetres,
    };
}
