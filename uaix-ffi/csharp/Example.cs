// A character is spawned, saved, wronged and reloaded, and does not remember the wrong.
//
//     mono Example.exe examples/lighthouse-keeper game.db

using System;
using Uaix;

static class Example
{
    static int Main(string[] args)
    {
        if (args.Length != 2)
        {
            Console.Error.WriteLine("usage: Example PERSONA DATABASE");
            return 1;
        }
        using (var world = World.Open(new WorldOptions { Project = "my-game", Path = args[1] }))
        {
            if (world.CharacterCount == 0)
            {
                using (var package = Package.Adopt(args[0]))
                using (var keeper = new Template("keeper", package))
                    world.Spawn("odile", keeper);
                world.Remember("odile", new Note("The player mended the lamp."));
            }
            world.Save("quicksave");
            world.Remember("odile", new Note("The player smashed the lamp."));
            Ask(world);

            Console.WriteLine("The player loads the save.");
            world.Load("quicksave");
            Ask(world);

            using (var odile = world.Persona("odile"))
                Console.WriteLine($"Her prompt has {odile.Prompt().Tokens} tokens.");
        }
        return 0;
    }

    static void Ask(World world)
    {
        var asked = world.Recall("odile", new Query("What happened to the lamp?"));
        world.Flush(); // A game would go on drawing frames, and poll in each.
        foreach (var result in world.Poll())
        {
            if (result.Error != null) throw result.Error;
            if (result.Ticket != asked) continue;
            Console.WriteLine($"She recalls {result.Hits.Length}:");
            foreach (var hit in result.Hits) Console.WriteLine($"  {hit.Text}");
        }
    }
}
